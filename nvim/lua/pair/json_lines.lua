-- The bytes on the socket: one JSON object a line, in valid UTF-8.

local M = {}

local P, R = vim.lpeg.P, vim.lpeg.R
local TAIL = R("\128\191")
-- Overlong forms and surrogates are no characters.
local TWO = R("\194\223") * TAIL
local THREE = (P("\224") * R("\160\191") + P("\237") * R("\128\159") + R("\225\236", "\238\239") * TAIL) * TAIL
local FOUR = (P("\240") * R("\144\191") + P("\244") * R("\128\143") + R("\241\243") * TAIL) * TAIL * TAIL
local MENDED = vim.lpeg.Cs(((R("\0\127") + TWO + THREE + FOUR) ^ 1 + P(1) / "\239\191\189") ^ 0)

---@param message table
---@return string line
function M.encode(message)
  -- vim.json passes invalid bytes through, and one of them would cost the whole message.
  return MENDED:match(vim.json.encode(message)) .. "\n"
end

---A function that takes a connection's chunks and returns the messages that each completes. Junk lines are skipped.
---@return fun(chunk: string): table[]
function M.decoder()
  local begun = {}
  return function(chunk)
    local messages = {}
    local parts = vim.split(chunk, "\n", { plain = true })
    for index, part in ipairs(parts) do
      begun[#begun + 1] = part
      if index < #parts then
        local ok, message = pcall(vim.json.decode, table.concat(begun), { luanil = { object = true, array = true } })
        begun = {}
        if ok and type(message) == "table" and type(message.type) == "string" then
          messages[#messages + 1] = message
        end
      end
    end
    return messages
  end
end

return M
