-- Watches the keys: when the user last pressed one, and whether what Neovim does right now comes of one.
-- `pressed` runs for every key, so it only sets variables.

local M = {}

local api = vim.api

---@param names string[]
---@return table<string, true>
local function key_set(names)
  local set = {}
  for _, name in ipairs(names) do
    set[vim.keycode(name)] = true
  end
  return set
end

-- stylua: ignore
local SCROLLS = key_set({
  "<C-e>", "<C-y>", "<C-d>", "<C-u>", "<C-f>", "<C-b>", "<PageUp>", "<PageDown>", "<ScrollWheelUp>", "<ScrollWheelDown>",
})
local TAKE_A_CHARACTER = key_set({ "f", "F", "t", "T", "r", '"', "'", "`", "m", "@", "q", "[", "]" })
local MOUSE_MOVE = vim.keycode("<MouseMove>")

local last_ms = -math.huge
local acting, operating = false, false
local previous = ""

---Gets the kind of activity that each typed key is.
---@type fun(kind: string)
M.on_activity = function() end

---@param key string
---@param mode string The first letter of the mode.
---@return string
local function kind_of(key, mode)
  if mode == "i" or mode == "R" then
    local byte = key:byte() or 0
    return byte >= 32 and byte ~= 0x80 and "typing" or "key"
  elseif mode ~= "n" or TAKE_A_CHARACTER[previous] then
    return "key"
  end
  return SCROLLS[key] and "scroll" or (key == "*" or key == "#") and "search" or "key"
end

---The mode in which the user pressed this key. False if they did not, or meant it for the chat in its split.
---@param typed? string
---@return string|false mode
function M.mode_if_typed(typed)
  local mode = typed ~= nil and typed ~= "" and typed ~= MOUSE_MOVE and api.nvim_get_mode().mode
  return not ((mode == "t" or mode == "nt") and vim.b.pair_chat) and mode
end

---@param key string The key after mappings.
---@param typed? string Empty unless the user pressed it.
function M.pressed(key, typed)
  local mode = M.mode_if_typed(typed)
  if mode then
    last_ms, acting = vim.uv.now(), true
    M.on_activity(kind_of(key, mode:sub(1, 1)))
  end
  if acting and (key == "." or (key == "@" and previous == "g")) then
    operating = api.nvim_get_mode().mode ~= "c"
  end
  previous = key
end

---A paste is the user's doing, though it comes without a key.
function M.pasted()
  last_ms = vim.uv.now()
  M.on_activity("key")
end

---Whether Neovim is still carrying out a key that the user pressed, with any mapping or macro that it set off.
---@return boolean
function M.acting()
  return acting
end

---Whether that key applies or repeats an operator written in a script, such as `gc`.
---@return boolean
function M.operating()
  return operating
end

---@return number
function M.idle_ms()
  return vim.uv.now() - last_ms
end

---@return boolean
function M.inserting()
  return api.nvim_get_mode().mode:find("^[iR]") ~= nil
end

---Takes the place of the listener that plugin/pair.lua put under the same name.
function M.listen()
  vim.on_key(M.pressed, api.nvim_create_namespace("pair.keyboard"))
end

---@param group integer
function M.attach(group)
  api.nvim_create_autocmd("SafeState", {
    group = group,
    callback = function()
      acting, operating = false, false
    end,
  })
end

return M
