-- Making a change in a buffer: as one undo step, only over the lines that it was made for, and never saving it.

local buffers = require("pair.watch.buffers")
local hunks = require("pair.watch.hunks")
local jump = require("pair.show.jump")
local link = require("pair.link")

---@class pair.Change
---@field file string
---@field first integer
---@field old string[]
---@field new string[]
---@field suggestion? integer

local M = {}

local api = vim.api

---Close the undo step that is open.
---@param buffer integer
function M.seal(buffer)
  api.nvim_buf_call(buffer, function()
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
end

---@param file string
---@return integer buffer
local function load(file)
  local buffer, shortmess = jump.buffer_for(file), vim.o.shortmess
  vim.opt.shortmess:append("AF")
  pcall(vim.fn.bufload, buffer)
  vim.o.shortmess = shortmess
  return buffer
end

---Bring the change into view, so that the user sees it and `u` reaches it.
---@param buffer integer
---@param change pair.Change
local function visit(buffer, change)
  local here = api.nvim_get_current_buf() == buffer
  local in_view = here and change.first + #change.old > vim.fn.line("w0") and change.first <= vim.fn.line("w$")
  if not in_view and api.nvim_get_mode().mode:find("^n?t?$") then
    jump.go({ file = change.file, line = change.first })
  end
end

---@param change pair.Change
---@param reason "changed"|"locked"|"interrupted"
---@return integer? id
function M.refuse(change, reason)
  return change.suggestion and link.send({ type = "unapplied", suggestion = change.suggestion, reason = reason })
end

---Check the change against its buffer, which is then Pair's to edit until `finish_edit` is called.
---@param change pair.Change
---@return integer? buffer
---@return (fun(suggestion: integer?): integer?)|"changed"|"locked" finish_edit Or why not.
function M.borrow(change)
  local buffer = load(change.file)
  local there = api.nvim_buf_get_lines(buffer, change.first - 1, change.first - 1 + #change.old, false)
  if not vim.deep_equal(there, change.old) then
    return nil, "changed"
  elseif not vim.bo[buffer].modifiable or vim.fn.getcmdwintype() ~= "" then
    return nil, "locked"
  end
  if change.suggestion then
    pcall(visit, buffer, change)
  end
  local finish_edit = buffers.begin_own_edit(buffer)
  if not finish_edit then
    return nil, "locked"
  end
  M.seal(buffer)
  return buffer, finish_edit
end

---@param change pair.Change
---@return boolean made
---@return integer? id Of the message that tells the daemon.
function M.at_once(change)
  local buffer, finish_edit = M.borrow(change)
  if not buffer then
    return false, M.refuse(change, finish_edit)
  end
  local made = pcall(function()
    -- Hunk by hunk, so that marks, folds and signs between them stay.
    for _, hunk in ipairs(hunks.between(change.old, change.new)) do
      local row = change.first + hunk.first - 2
      local lines = vim.list_slice(change.new, hunk.first, hunk.first + hunk.added - 1)
      api.nvim_buf_set_lines(buffer, row, row + hunk.removed, true, lines)
    end
    M.seal(buffer)
  end)
  local id = finish_edit(made and change.suggestion or nil)
  return made, made and id or M.refuse(change, "locked")
end

return M
