-- A buffer's changes since the daemon last heard of it.
--
-- What is sent is always the difference between two snapshots, so the daemon's copy cannot drift from the buffer.
-- Neovim reports a change only once it is made. To close one author's edit when another's has already landed, the
-- text as it stood before is rebuilt from a journal.

local hunks = require("pair.watch.hunks")

---@class pair.UnsentEdit
---@field buffer integer
---@field sent string[] The text that the daemon's hunks add up to.
---@field base string[] The text that the journal starts from.
---@field journal {first: integer, last: integer, lines: string[]}[]
---@field unrecorded? boolean The journal lacks a bulk edit, so the change that overtakes it is counted as part of it.
---@field by? "user"|"other" The author of what is unsent; nil when nothing is.
local UnsentEdit = {}
UnsentEdit.__index = UnsentEdit

local MAX_JOURNAL = 200

---@param buffer integer
---@return string[]
local function read(buffer)
  return vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
end

---@param buffer integer
---@return pair.UnsentEdit
function UnsentEdit.new(buffer)
  local lines = read(buffer)
  return setmetatable({ buffer = buffer, sent = lines, base = lines, journal = {} }, UnsentEdit)
end

---Note what `on_lines` reported: rows `first` to `last` are now `lines`.
---@param by "user"|"other"
---@param first integer
---@param last integer
---@param lines string[]
function UnsentEdit:record(by, first, last, lines)
  self.by = by
  local newest = self.journal[#self.journal]
  if newest and newest.first == first and #newest.lines == last - first then
    newest.lines = lines
  elseif #self.journal < MAX_JOURNAL then
    self.journal[#self.journal + 1] = { first = first, last = last, lines = lines }
  else
    self:catch_up()
  end
end

---Count all that is in the buffer now as recorded.
function UnsentEdit:catch_up()
  self.base, self.journal, self.unrecorded = read(self.buffer), {}, nil
end

---The text after the last recorded change.
---@return string[]
function UnsentEdit:rebuild()
  local lines = self.base
  for _, change in ipairs(self.journal) do
    lines =
      vim.list_extend(vim.list_extend(vim.list_slice(lines, 1, change.first), change.lines), lines, change.last + 1)
  end
  -- A buffer always has a line, even when Neovim reports that all were deleted.
  return #lines > 0 and lines or { "" }
end

---Close the unsent edit.
---@param overtaken? boolean The buffer has changed since the last `record`.
---@return pair.Hunk[] hunks With their lines.
function UnsentEdit:close(overtaken)
  local lines = overtaken and not self.unrecorded and self:rebuild() or read(self.buffer)
  local found = hunks.between(self.sent, lines)
  for _, hunk in ipairs(found) do
    hunk.lines = vim.list_slice(lines, hunk.first, hunk.first + hunk.added - 1)
  end
  self.sent, self.base, self.journal, self.by, self.unrecorded = lines, lines, {}, nil, nil
  return found
end

return UnsentEdit
