-- Taking the user to a place, and filling the quickfix list. File names never pass through an Ex command.

local cursor = require("pair.watch.cursor")
local inline = require("pair.show.inline")
local windows = require("pair.show.windows")

local M = {}

local api = vim.api

---A buffer shows the name it was given. One that starts with `~` would no longer be this file.
---@param file string
---@return string
local function short_name(file)
  local relative = vim.fn.fnamemodify(file, ":.")
  return vim.startswith(relative, "~") and file or relative
end

---The file's buffer, listed. It need not be loaded, nor the file exist.
---@param file string
---@return integer buffer
function M.buffer_for(file)
  local buffer = vim.fn.bufadd(short_name(file))
  vim.bo[buffer].buflisted = true
  return buffer
end

---@param window integer
---@param buffer integer
---@return boolean shown
local function switch(window, buffer)
  local shortmess = vim.o.shortmess
  -- No prompt about a swap file, and no line about the file that was read.
  vim.opt.shortmess:append("AF")
  api.nvim_win_call(window, function()
    vim.cmd("normal! m'")
    if api.nvim_get_current_buf() ~= buffer then
      vim.cmd("silent! keepjumps hide buffer " .. buffer)
    end
  end)
  vim.o.shortmess = shortmess
  return api.nvim_win_get_buf(window) == buffer
end

---A window beside one that cannot give up its buffer, or beside a lone terminal.
---@param beside? integer
---@return integer
local function split(beside)
  local buffer = beside and api.nvim_win_get_buf(beside) or api.nvim_create_buf(false, true)
  if not beside then
    vim.bo[buffer].bufhidden = "wipe"
  end
  return api.nvim_open_win(buffer, false, { split = "above", win = beside or -1 })
end

---@param place {file: string, line: integer?}
---@param asked? boolean The user asked for this from Neovim.
---@return boolean arrived False when the file is gone.
function M.go(place, asked)
  if vim.fn.filereadable(place.file) == 0 and vim.fn.bufloaded(place.file) == 0 then
    return false
  end
  local buffer = M.buffer_for(place.file)
  local window = windows.ordinary()
  if not (window and switch(window, buffer)) then
    window = split(window)
    if not switch(window, buffer) then
      return false
    end
  end
  api.nvim_win_set_cursor(window, { math.max(1, math.min(place.line or 1, api.nvim_buf_line_count(buffer))), 0 })
  api.nvim_win_call(window, function()
    vim.cmd("normal! ^zvzz")
  end)
  -- Keys meant for a terminal or a picker must not turn into Normal-mode commands.
  if asked or not (api.nvim_get_mode().mode == "t" or windows.floats(0)) then
    api.nvim_set_current_win(window)
  end
  cursor.report(window, false)
  inline.follow()
  return true
end

---@param message {title: string?, items: table[]?, open: boolean?}
function M.quickfix(message)
  local items = vim.tbl_map(function(item)
    return { filename = short_name(item.file), lnum = item.line, text = item.text }
  end, message.items or {})
  vim.fn.setqflist({}, " ", { title = message.title or "Pair", items = items })
  if message.open and #items > 0 then
    local window = api.nvim_get_current_win()
    api.nvim_win_call(window, function()
      vim.cmd("silent! botright copen " .. math.min(#items, 8))
    end)
  end
end

return M
