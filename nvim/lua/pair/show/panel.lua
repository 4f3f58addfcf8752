-- The panel: a window at the bottom for Pair's longer words. It opens without taking focus.

local jump = require("pair.show.jump")
local link = require("pair.link")
local borrowed_keys = require("pair.show.borrowed_keys")
local style = require("pair.show.style")
local windows = require("pair.show.windows")

local M = {}

local api = vim.api
local NAMESPACE = api.nvim_create_namespace("pair.panel")
local LABELS = api.nvim_create_namespace("pair.panel.labels")
local MAX_ENTRIES, MAX_SHARE = 10, 0.45
-- The return screen is read whole, before any code.
local RETURN_SCREEN_SHARE = 0.8
local DIFF_GROUPS = { ["+"] = "PairAdded", ["-"] = "PairRemoved" }
local ROW_KEYS = { ["<CR>"] = "jump", ["+"] = "useful", ["-"] = "noise" }
-- stylua: ignore
local WINDOW_OPTIONS = {
  number = false, relativenumber = false, signcolumn = "no", foldcolumn = "0", statuscolumn = "", colorcolumn = "",
  foldenable = false, spell = false, list = false, diff = false, scrollbind = false, cursorbind = false,
  wrap = true, linebreak = true, breakindent = true, winfixheight = true, scrolloff = 0, winbar = "",
}

---@type integer?
local buffer
---@type pair.Words[]
local entries = {}
---@type table<integer, {place: table?, remark: integer?, action: string?, fallback: table?}>
local rows = {}
-- Whether the next words replace what is there, or go under it.
local page_turned = false

---@return integer? window The panel's window in this tab page.
local function find_window()
  local window = buffer and vim.fn.bufwinid(buffer) or -1
  return window ~= -1 and window or nil
end

---@return boolean
local function shows_return_screen()
  return #entries > 0 and entries[#entries].topic == "back"
end

function M.close()
  for _, window in ipairs(buffer and vim.fn.win_findbuf(buffer) or {}) do
    if not pcall(api.nvim_win_close, window, true) then
      -- The last window cannot close.
      api.nvim_win_call(window, vim.cmd.enew)
    end
  end
  borrowed_keys.give_back("close")
end

---The first `file:line` in `text` that names a file of the project.
---@param text string
---@return table? place
local function place_in(text)
  local root = vim.tbl_get(link.describe(), "welcome", "project", "root") or vim.fn.getcwd()
  for name, line in text:gmatch("([^%s:`'\"(%[]+):(%d+)") do
    local file = name:sub(1, 1) == "/" and name or root .. "/" .. name
    if vim.fn.filereadable(file) == 1 then
      return { file = file, line = tonumber(line) }
    end
  end
end

---The line on which the view's item begins that the cursor is in.
---@return integer
local function item_line()
  local line = vim.fn.line(".")
  while line > 1 and vim.startswith(vim.fn.getline(line), "  ") do
    line = line - 1
  end
  return line
end

---In the panel, `jump`, `useful` and `noise` mean the row under the cursor.
---@param command string
---@return boolean handled False outside the panel, and when the row has nothing for this command.
function M.act_on_row(command)
  if api.nvim_get_current_buf() ~= buffer then
    return false
  end
  local row = rows[vim.fn.line(".")] or {}
  if command == "jump" then
    local place = row.place or place_in(api.nvim_get_current_line()) or row.fallback
    place = place or (rows[item_line()] or {}).place
    if place and shows_return_screen() then
      M.close()
    end
    if place and not jump.go(place, true) then
      require("pair.show").gone(place, true)
    elseif place and row.remark then
      link.send({ type = "goto", file = place.file, line = place.line, remark = row.remark })
    end
    return place ~= nil
  elseif row.remark and (command == "useful" or command == "noise") then
    require("pair.show").await(link.send({ type = "rate", remark = row.remark, verdict = command }))
    return true
  end
  return false
end

---Run the action of the view's item that the cursor is in. One that needs more words waits on the command line.
local function run_action()
  local action = (rows[item_line()] or {}).action
  if action and vim.endswith(action, " …") then
    api.nvim_feedkeys(":Pair " .. action:gsub("…$", ""), "n", true)
  elseif action then
    require("pair.command").run(action)
  end
end

---Rerun the failing command that the cursor is on, or else the first one shown. With none shown, nothing runs.
local function rerun()
  for line = 0, vim.fn.line("$") do
    local row = rows[line == 0 and item_line() or line] or {}
    if vim.startswith(row.action or "", "rerun ") then
      return require("pair.command").run(row.action)
    end
  end
end

---`:quit` in the user's last window must end Neovim, or the tab page, as it would without the panel.
local function before_quit()
  local panel, current = find_window(), api.nvim_get_current_win()
  local others = vim.tbl_filter(function(window)
    return window ~= panel and not windows.floats(window) and not vim.b[api.nvim_win_get_buf(window)].pair_chat
  end, api.nvim_tabpage_list_wins(0))
  if panel and #others == 1 and others[1] == current then
    M.close()
  end
end

---@return integer
local function make_buffer()
  local made = api.nvim_create_buf(false, true)
  vim.bo[made].undolevels = -1
  vim.bo[made].modeline = false
  vim.bo[made].modifiable = false
  for key, command in pairs(ROW_KEYS) do
    vim.keymap.set("n", key, function()
      M.act_on_row(command)
    end, { buffer = made, nowait = true, desc = ":Pair " .. command .. ", for this row" })
  end
  vim.keymap.set("n", "<Plug>(pair-act)", run_action, { buffer = made })
  vim.keymap.set("n", "a", "<Plug>(pair-act)", { buffer = made, nowait = true, desc = "Run this item's action" })
  vim.keymap.set("n", "r", rerun, { buffer = made, nowait = true, desc = "Rerun the failing command" })
  vim.keymap.set("n", "q", "<Plug>(pair-close)", { buffer = made, nowait = true })
  local group = api.nvim_create_augroup("pair.panel", {})
  api.nvim_create_autocmd("QuitPre", { group = group, callback = before_quit })
  api.nvim_create_autocmd("BufWinLeave", {
    group = group,
    buffer = made,
    callback = function()
      borrowed_keys.give_back("close")
    end,
  })
  vim.bo[made].filetype = "pair"
  return made
end

---@return string[] lines
---@return table<integer, string> groups
---@return integer newest The line on which the newest entry begins.
local function lay_out()
  local lines, groups, newest = {}, {}, 1
  rows = {}
  for _, words in ipairs(entries) do
    if #lines > 0 then
      lines[#lines + 1] = ""
    end
    newest = #lines + 1
    local in_code = false
    for index, line in ipairs(vim.split((words.text:gsub("\n+$", "")), "\n", { plain = true })) do
      local fence = line:find("^%s*```") ~= nil
      in_code = in_code ~= fence
      lines[#lines + 1] = line
      groups[#lines] = fence and "PairActions"
        or in_code and "PairCode"
        or style.group_of(line, (words.roles or {})[index])
      groups[#lines] = groups[#lines] or (words.kind == "error" and "PairError" or nil)
      groups[#lines] = words.kind == "diff" and index > 1 and DIFF_GROUPS[line:sub(1, 1)] or groups[#lines]
      rows[#lines] = words.rows and (words.rows[index] or {}) or { fallback = words.place, remark = words.remark }
    end
    for line in vim.gsplit(words.actions or "", "\n", { plain = true, trimempty = true }) do
      lines[#lines + 1] = line
      groups[#lines] = "PairActions"
    end
  end
  return lines, groups, newest
end

---@param shown integer The panel's buffer.
---@return integer window
local function open_window(shown)
  local window = api.nvim_open_win(shown, false, { split = "below", win = -1, height = 1 })
  for name, value in pairs(WINDOW_OPTIONS) do
    api.nvim_set_option_value(name, value, { win = window, scope = "local" })
  end
  borrowed_keys.borrow("close", "q")
  return window
end

---@return integer window
local function draw()
  if not (buffer and api.nvim_buf_is_loaded(buffer)) then
    buffer = make_buffer()
  end
  local lines, groups, newest = lay_out()
  vim.bo[buffer].modifiable = true
  api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
  api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
  api.nvim_buf_clear_namespace(buffer, LABELS, 0, -1)
  for line, group in pairs(groups) do
    api.nvim_buf_set_extmark(buffer, NAMESPACE, line - 1, 0, { end_col = #lines[line], hl_group = group })
  end
  local window = find_window() or open_window(buffer)
  local keys = shows_return_screen() and "Enter goes there · r reruns · a acts" or ":Pair panel, then Enter + - a"
  local hints = (" Pair · %s · %s"):format(borrowed_keys.hint("close", "q"), keys)
  api.nvim_set_option_value("statusline", hints .. "%<%= %P ", { win = window, scope = "local" })
  local share = shows_return_screen() and RETURN_SCREEN_SHARE or MAX_SHARE
  local needed, most = api.nvim_win_text_height(window, {}).all, math.max(math.floor(vim.o.lines * share), 1)
  if vim.fn.winnr("$") > 1 then
    api.nvim_win_set_height(window, math.min(needed, most))
  end
  if window ~= api.nvim_get_current_win() then
    local top = needed > most and newest or 1
    api.nvim_win_call(window, function()
      vim.fn.winrestview({ topline = top, lnum = top, col = 0, skipcol = 0 })
    end)
  end
  return window
end

---@param topic? string
---@return integer? index
local function index_of(topic)
  for index, words in ipairs(entries) do
    if topic and words.topic == topic then
      return index
    end
  end
end

---Whether words on this topic have gone to the panel, as an answer does that outgrows its place under the cursor.
---@param topic? string
---@return boolean
function M.holds(topic)
  return index_of(topic) ~= nil
end

---@param words pair.Words
---@param piece? boolean More of a stream, which does not open a panel again that the user has closed on it.
function M.show(words, piece)
  local index, open = index_of(words.topic), find_window()
  if not index and (page_turned or not open) then
    entries, page_turned = {}, false
  end
  entries[index or #entries + 1] = words
  entries = vim.list_slice(entries, math.max(#entries - MAX_ENTRIES + 1, 1))
  if open or not (index and piece) then
    draw()
  end
end

---Show `label` before the rows of a remark that has been rated. After them it could be cut off.
---@param remark integer
---@param label string
function M.mark(remark, label)
  if not (buffer and find_window()) then
    return
  end
  for line, row in pairs(rows) do
    if row.remark == remark then
      local text = { { label .. " ", "PairActions" } }
      api.nvim_buf_set_extmark(buffer, LABELS, line - 1, 0, { id = line, virt_text = text, virt_text_pos = "inline" })
    end
  end
end

---Take out words that no longer hold, and close the panel if they were all it had.
---@param topic string
function M.drop(topic)
  local index = index_of(topic)
  if index then
    table.remove(entries, index)
    if #entries == 0 then
      M.close()
    elseif find_window() then
      draw()
    end
  end
end

function M.turn_page()
  page_turned = true
end

---Go into the panel, opening it again if need be.
---@return boolean entered False when it has never had anything.
function M.enter()
  if #entries > 0 then
    api.nvim_set_current_win(find_window() or draw())
  end
  return #entries > 0
end

return M
