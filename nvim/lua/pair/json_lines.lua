-- The bytes on the socket: one JSON object a line, in valid UTF-8.

local M = {}

local REPLACEMENT = "\239\191\189"

---The length of the well-formed multi-byte character at `at`, or nil. Overlong forms and surrogates are not.
---@param text string
---@param at integer
---@return integer?
local function character_bytes(text, at)
  local lead = text:byte(at)
  if lead < 0xC2 or lead > 0xF4 then
    return nil
  end
  local size = lead < 0xE0 and 2 or lead < 0xF0 and 3 or 4
  local low = lead == 0xE0 and 0xA0 or lead == 0xF0 and 0x90 or 0x80
  local high = lead == 0xED and 0x9F or lead == 0xF4 and 0x8F or 0xBF
  for offset = 1, size - 1 do
    local byte = text:byte(at + offset) or 0
    if byte < low or byte > high then
      return nil
    end
    low, high = 0x80, 0xBF
  end
  return size
end

---@param text string
---@return string
local function mend(text)
  local pieces, from, at = {}, 1, 1
  while at <= #text do
    local size = text:byte(at) < 0x80 and 1 or character_bytes(text, at)
    if not size then
      pieces[#pieces + 1] = text:sub(from, at - 1)
      from = at + 1
    end
    at = at + (size or 1)
  end
  pieces[#pieces + 1] = text:sub(from)
  return table.concat(pieces, REPLACEMENT)
end

---@param message table
---@return string line
function M.encode(message)
  -- vim.json passes invalid bytes through, and one of them would cost the whole message.
  return mend(vim.json.encode(message)) .. "\n"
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
