-- Normal-mode keys that Pair borrows while they have something to do. A key of the user's is never touched.

local options = require("pair.options")

local M = {}

local RATING_COMMANDS = { "useful", "noise", "jump" }

---The key borrowed for each command.
---@type table<string, string>
local borrowed = {}

---@param maps table[]
---@param key string
---@return table?
local function find(maps, key)
  local wanted = vim.keycode(key)
  return vim.iter(maps):find(function(map)
    return vim.keycode(map.lhs) == wanted
  end)
end

---@param command string
---@return string
local function description(command)
  return ":Pair " .. command .. ", while it has something to do"
end

---@param command string
function M.give_back(command)
  local key = borrowed[command]
  borrowed[command] = nil
  local map = key and find(vim.api.nvim_get_keymap("n"), key)
  if map and map.desc == description(command) then
    vim.keymap.del("n", key)
  end
end

---Map `key` globally unless the user has. A buffer's own map goes before a global one, so it needs no care.
---@param command string
---@param key string
function M.borrow(command, key)
  if not borrowed[command] and not find(vim.api.nvim_get_keymap("n"), key) then
    borrowed[command] = key
    vim.keymap.set("n", key, function()
      -- `q` must still end a recording, and no window closes from the command-line window.
      local plain = key == "q" and (vim.fn.reg_recording() ~= "" or vim.fn.getcmdwintype() ~= "")
      return plain and key or ("<Plug>(pair-%s)"):format(command)
    end, { expr = true, nowait = true, desc = description(command) })
  end
end

---@param listed string[] The commands that have something to do now.
function M.offer(listed)
  for _, command in ipairs({ "back", unpack(RATING_COMMANDS) }) do
    local key = options.get(command .. "_key")
    if key and vim.list_contains(listed, command) then
      M.borrow(command, key)
    else
      M.give_back(command)
    end
  end
end

---How to run `command` from the current buffer: its key, if that is Pair's to use, and always its Ex command.
---@param command string
---@param key string|false
---@return string
function M.hint(command, key)
  local map = key and (find(vim.api.nvim_buf_get_keymap(0, "n"), key) or find(vim.api.nvim_get_keymap("n"), key))
  if not key or (map and map.desc ~= description(command)) then
    return ":Pair " .. command
  end
  return ("%s or :Pair %s"):format(key:gsub("^<[MmAa]%-(.)>$", "Alt-%1"), command)
end

---@param has_place boolean
---@return string
function M.remark_hints(has_place)
  local hints = vim.tbl_map(function(command)
    return M.hint(command, options.get(command .. "_key"))
  end, vim.list_slice(RATING_COMMANDS, 1, has_place and 3 or 2))
  -- In Insert mode Neovim takes an unmapped Alt-u for Esc and `u`, which undoes what was just typed.
  local typing = vim.api.nvim_get_mode().mode:find("^[iR]")
  return (typing and "Esc first: " or "") .. table.concat(hints, " · ")
end

return M
