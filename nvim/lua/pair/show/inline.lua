-- Pair's short words, as virtual lines under the cursor line.

local style = require("pair.show.style")
local windows = require("pair.show.windows")

---@class pair.Words
---@field text string
---@field kind? string
---@field topic? string Newer words on the same topic take their place.
---@field actions? string
---@field place? {file: string, line: integer}
---@field remark? integer
---@field rows? table<integer, {place: table?, remark: integer?}>
---@field roles? string[] What each line of a note is.
---@field stays? "edit"|"verdict" What alone clears them. With neither, time does too.
---@field seconds? number They go after this long, whatever else would keep them.

---@class pair.Shown
---@field words pair.Words
---@field window integer
---@field buffer integer
---@field mark integer
---@field above boolean
---@field height integer

local M = {}

local api = vim.api
local NAMESPACE = api.nvim_create_namespace("pair.inline")
local BAR, BAR_CELLS = "▎ ", 2
local MAX_ROWS, MAX_SHOWN, MAX_BYTES = 8, 3, 4000
local LINGER_MS, READING_MS_PER_BYTE = 12000, 80
-- A verdict that fell while the link was down never arrives.
local REMARK_MS = 15 * 60 * 1000
local GROUPS = { remark = "PairRemark", error = "PairError" }

---@type pair.Shown[]
local shown = {}

---@param words pair.Words
---@param window integer
---@return table[] virtual_lines
local function lay_out(words, window)
  local lines, width = {}, math.max(windows.text_width(window) - BAR_CELLS, 1)
  local function add(text, group)
    for line in vim.gsplit(text, "\n", { plain = true, trimempty = true }) do
      for _, row in ipairs(style.wrap(line, width)) do
        lines[#lines + 1] = { { BAR, "PairBar" }, { row, style.group_of(line) or group } }
      end
    end
  end
  add(words.text, GROUPS[words.kind] or "PairText")
  add(words.actions or "", "PairActions")
  return lines
end

---@param unwanted fun(words: pair.Words): boolean
local function remove(unwanted)
  for index = #shown, 1, -1 do
    local item = unwanted(shown[index].words) and table.remove(shown, index)
    if item and api.nvim_buf_is_valid(item.buffer) then
      api.nvim_buf_del_extmark(item.buffer, NAMESPACE, item.mark)
    end
  end
end

---@param words pair.Words
local function erase(words)
  remove(function(other)
    return other == words
  end)
end

---@param item pair.Shown
---@return integer? row
local function row_of(item)
  return api.nvim_buf_is_valid(item.buffer) and api.nvim_buf_get_extmark_by_id(item.buffer, NAMESPACE, item.mark, {})[1]
    or nil
end

---Lay the words out again where they are.
---@param item pair.Shown
local function refresh(item)
  local row = row_of(item)
  if row and api.nvim_win_is_valid(item.window) then
    local lines = lay_out(item.words, item.window)
    item.height = #lines
    local mark = { id = item.mark, virt_lines = lines, virt_lines_above = item.above, strict = false }
    api.nvim_buf_set_extmark(item.buffer, NAMESPACE, row, 0, mark)
  end
end

---Scroll just enough to bring what hangs under the cursor line into the window.
---@param window integer
local function reveal(window)
  local buffer, row = api.nvim_win_get_buf(window), api.nvim_win_get_cursor(window)[1] - 1
  local room = vim.fn.winheight(window)
  for _, item in ipairs(shown) do
    room = room - (item.buffer == buffer and (item.above or row_of(item) == row) and item.height or 0)
  end
  api.nvim_win_call(window, function()
    local first = vim.fn.line("w0") - 1
    local top = first
    while top < row and api.nvim_win_text_height(window, { start_row = top, end_row = row }).all > room do
      top = top + 1
    end
    if top ~= first then
      vim.fn.winrestview({ topline = top + 1, topfill = 0 })
    end
  end)
end

---@param window integer
---@return integer? row Nil when closed folds leave no line to hang anything on.
---@return boolean above
local function anchor(window)
  local line = api.nvim_win_get_cursor(window)[1]
  local row = api.nvim_win_call(window, function()
    local fold_end = vim.fn.foldclosedend(line)
    if fold_end == -1 then
      return line - 1
    end
    return fold_end < vim.fn.line("$") and vim.fn.foldclosed(fold_end + 1) == -1 and fold_end or nil
  end)
  return row, row ~= line - 1
end

---@param item pair.Shown
local function expire(item)
  local words = item.words
  local usual_ms = words.stays and REMARK_MS or LINGER_MS + #words.text * READING_MS_PER_BYTE
  if words.seconds or words.stays ~= "edit" then
    vim.defer_fn(function()
      erase(words)
    end, words.seconds and math.min(words.seconds * 1000, usual_ms) or usual_ms)
  end
end

---@param topic string
function M.clear_topic(topic)
  remove(function(words)
    return words.topic == topic
  end)
end

---@param words pair.Words
---@return boolean shown False when they are too long, or there is no line to put them under.
function M.show(words)
  if words.topic then
    M.clear_topic(words.topic)
  end
  local window = windows.ordinary()
  if not window or #words.text > MAX_BYTES then
    return false
  end
  local row, above = anchor(window)
  if not row or #lay_out(words, window) > math.min(MAX_ROWS, vim.fn.winheight(window) - 1) then
    return false
  end
  local buffer = api.nvim_win_get_buf(window)
  local mark = api.nvim_buf_set_extmark(buffer, NAMESPACE, row, 0, {})
  local item = { words = words, window = window, buffer = buffer, mark = mark, above = above, height = 0 }
  if #shown == MAX_SHOWN then
    local passing = vim.iter(shown):find(function(other)
      return not other.words.stays
    end)
    erase((passing or shown[1]).words)
  end
  shown[#shown + 1] = item
  refresh(item)
  reveal(window)
  expire(item)
  return true
end

---Put `label` in place of a remark's actions, and let it go like any other words.
---@param topic string
---@param label string
function M.settle(topic, label)
  for _, item in ipairs(shown) do
    if item.words.topic == topic then
      item.words = { text = item.words.text, topic = topic, actions = label }
      refresh(item)
      expire(item)
    end
  end
end

---Bring passing words along to where the cursor is now.
function M.follow()
  for _, item in ipairs(vim.list_slice(shown)) do
    if not item.words.stays then
      erase(item.words)
      M.show(item.words)
    end
  end
end

---@param cause "command"|"edit"|"all"
function M.clear(cause)
  remove(function(words)
    return cause == "all" or not words.stays or words.stays == cause
  end)
end

api.nvim_create_autocmd("WinResized", {
  group = api.nvim_create_augroup("pair.inline", {}),
  callback = function()
    vim.tbl_map(refresh, shown)
  end,
})

return M
