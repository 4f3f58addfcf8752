-- Which window is the user's place of work.

local M = {}

local api = vim.api

---@param window integer
---@return boolean
function M.floats(window)
  return api.nvim_win_get_config(window).relative ~= ""
end

---@param window integer
---@return boolean
local function holds_file(window)
  return vim.bo[api.nvim_win_get_buf(window)].buftype == ""
end

---A start screen, help or a file tree will do when no file is on screen.
---@param window integer
---@return boolean
local function can_hold_file(window)
  local options = vim.bo[api.nvim_win_get_buf(window)]
  return not vim.list_contains({ "terminal", "quickfix", "prompt" }, options.buftype) and options.filetype ~= "pair"
end

---The current window if it shows a file, else the previous one, else another in this tab page.
---Never a float, a terminal, the quickfix list or the panel.
---@return integer?
function M.ordinary()
  local windows = { api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr("#")) }
  vim.list_extend(windows, api.nvim_tabpage_list_wins(0))
  for _, suits in ipairs({ holds_file, can_hold_file }) do
    for _, window in ipairs(windows) do
      if window ~= 0 and not M.floats(window) and suits(window) then
        return window
      end
    end
  end
end

---@param window integer
---@return integer columns The room for text, beside numbers and signs.
function M.text_width(window)
  local info = vim.fn.getwininfo(window)[1]
  return info.width - info.textoff
end

return M
