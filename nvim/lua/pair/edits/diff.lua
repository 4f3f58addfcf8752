-- A diff drawn over a buffer that holds one side of it. The other side shows as virtual lines.

local hunks = require("pair.watch.hunks")
local style = require("pair.show.style")
local windows = require("pair.show.windows")

---@class pair.Diff
---@field buffer integer
---@field namespace integer
---@field first integer The line on which the buffer's side begins.
---@field old string[]
---@field new string[]
---@field holds "old"|"new"
---@field caption? string

local M = {}

local api = vim.api
local LOOKS = { old = { "- ", "PairRemoved" }, new = { "+ ", "PairAdded" } }
-- Under more lines than these the caption could be off the screen, so it goes above them.
local SHORT_ROWS = 10

---@param lines string[]
---@param look string[]
---@param width integer
---@return table[] virtual_lines
local function lay_out(lines, look, width)
  local rows = {}
  for _, line in ipairs(lines) do
    for index, row in ipairs(style.wrap(line, math.max(width - 2, 1))) do
      local text = (index == 1 and look[1] or "  ") .. row
      rows[#rows + 1] = { { text .. (" "):rep(width - api.nvim_strwidth(text)), look[2] } }
    end
  end
  return rows
end

---Scroll a window whose cursor is in or near the diff, as far as keeps its first line and the cursor in view.
---@param window integer
---@param first integer
---@param last integer
---@param above integer How many virtual lines stand above the buffer's first.
local function reveal(window, first, last, above)
  api.nvim_win_call(window, function()
    local top, bottom = vim.fn.line("w0"), math.min(last + 1, vim.fn.line("$"))
    local limit = math.min(first, vim.fn.line("."))
    if first < top or first > vim.fn.line("w$") then
      return
    end
    local function height()
      return api.nvim_win_text_height(window, { start_row = top - 1, end_row = bottom - 1 }).all
    end
    while top < limit and height() > vim.fn.winheight(window) do
      top = top + 1
    end
    -- Virtual lines above the first line show only as filler.
    vim.fn.winrestview({ topline = top, topfill = top == 1 and above or 0 })
  end)
end

---@param diff pair.Diff
function M.draw(diff)
  local others = diff.holds == "old" and "new" or "old"
  local window, look = vim.fn.bufwinid(diff.buffer), LOOKS[diff.holds]
  local width = window ~= -1 and windows.text_width(window) or vim.o.columns
  local found, shift, above = hunks.between(diff[others], diff[diff.holds]), 0, 0
  for index, hunk in ipairs(found) do
    local top = diff.first + hunk.first - 2
    for row = top, top + hunk.added - 1 do
      local mark = { line_hl_group = look[2], virt_text = { look }, virt_text_pos = "inline", strict = false }
      api.nvim_buf_set_extmark(diff.buffer, diff.namespace, row, 0, mark)
    end
    local from = hunk.first + shift
    local rows = lay_out(vim.list_slice(diff[others], from, from + hunk.removed - 1), LOOKS[others], width)
    shift = shift + hunk.removed - hunk.added
    if diff.caption and index == #found then
      local at = #rows > SHORT_ROWS and 0 or #rows
      for line in vim.gsplit(diff.caption, "\n") do
        for _, row in ipairs(style.wrap(line, math.max(width - 2, 1))) do
          at = at + 1
          table.insert(rows, at, { { "▎ ", "PairBar" }, { row, "PairActions" } })
        end
      end
    end
    -- What goes is always drawn above what comes.
    local under = top - 1 + (diff.holds == "old" and hunk.added or 0)
    above = under < 0 and #rows or above
    -- Left gravity sorts it before Pair's words on the same line, which would otherwise split the diff.
    local mark = { virt_lines = rows, virt_lines_above = under < 0, right_gravity = false, strict = false }
    api.nvim_buf_set_extmark(diff.buffer, diff.namespace, math.max(under, 0), 0, mark)
  end
  if window ~= -1 and #found > 0 then
    local last = found[#found]
    reveal(window, math.max(diff.first + found[1].first - 2, 1), diff.first + last.first + last.added - 2, above)
  end
end

return M
