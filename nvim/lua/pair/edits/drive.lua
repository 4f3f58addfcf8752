-- The Partner at the keyboard. Its edits are typed out where the user can watch, and any key takes over.

local apply = require("pair.edits.apply")
local hunks = require("pair.watch.hunks")
local keyboard = require("pair.watch.keyboard")
local link = require("pair.link")

---@class pair.Typing
---@field change pair.Change
---@field buffer integer
---@field finish_edit fun(suggestion: integer?): integer?
---@field row integer Where the lines that differ begin.
---@field old string[] Those lines as they were.
---@field new string[]
---@field there string[] What stands in their place now.
---@field frame integer
---@field undo integer The undo state to go back to.
---@field tick integer

local M = {}

local api = vim.api
local NAMESPACE = api.nvim_create_namespace("pair.drive")
local FRAME_MS, MOST_FRAMES, LEAST_CHARACTERS = 30, 50, 2
-- What a buffer's 'undolevels' is while it has none of its own.
local USE_GLOBAL = -123456

local timer = assert(vim.uv.new_timer())
local driving = false
---@type pair.Typing?
local typing

---@param edit pair.Typing
---@param lines string[]
local function put(edit, lines)
  api.nvim_buf_call(edit.buffer, function()
    if edit.frame > 0 then
      vim.cmd.undojoin()
    end
    api.nvim_buf_set_lines(edit.buffer, edit.row, edit.row + #edit.there, true, lines)
  end)
  edit.there, edit.frame, edit.tick = lines, edit.frame + 1, api.nvim_buf_get_changedtick(edit.buffer)
end

---@param edit pair.Typing
local function take_back(edit)
  local levels = vim.bo[edit.buffer].undolevels
  local can_undo = (levels == USE_GLOBAL and vim.go.undolevels or levels) > 0
  if can_undo and api.nvim_buf_get_changedtick(edit.buffer) == edit.tick then
    api.nvim_buf_call(edit.buffer, function()
      local view = vim.fn.winsaveview()
      -- With the bang, no redo brings half an edit back.
      vim.cmd("silent undo! " .. edit.undo)
      vim.fn.winrestview(view)
    end)
  elseif vim.deep_equal(api.nvim_buf_get_lines(edit.buffer, edit.row, edit.row + #edit.there, false), edit.there) then
    -- There is no undo, or it would take along what something else has changed meanwhile.
    api.nvim_buf_set_lines(edit.buffer, edit.row, edit.row + #edit.there, true, edit.old)
  end
end

local function roll_back()
  local edit = typing
  typing = nil
  timer:stop()
  if edit then
    if edit.frame > 0 then
      pcall(take_back, edit)
    end
    edit.finish_edit()
    apply.refuse(edit.change, "interrupted")
  end
end

---@param edit pair.Typing
local function type_more(edit)
  assert(api.nvim_buf_get_changedtick(edit.buffer) == edit.tick, "something else has changed the buffer")
  local text = table.concat(edit.new, "\n")
  local length = vim.fn.strchars(text)
  local typed = (edit.frame + 1) * math.max(math.ceil(length / MOST_FRAMES), LEAST_CHARACTERS)
  if typed < length then
    return put(edit, vim.split(vim.fn.strcharpart(text, 0, typed), "\n", { plain = true }))
  end
  put(edit, edit.new)
  typing = nil
  timer:stop()
  apply.seal(edit.buffer)
  edit.finish_edit(edit.change.suggestion)
end

local next_frame = vim.schedule_wrap(function()
  if typing and not pcall(type_more, typing) then
    roll_back()
  end
end)

---@param change pair.Change
function M.type_out(change)
  if not driving or typing then
    return apply.refuse(change, "interrupted")
  end
  local buffer, finish_edit = apply.borrow(change)
  if not buffer then
    return apply.refuse(change, finish_edit)
  end
  local span = hunks.span(change.old, change.new)
  local old = vim.list_slice(change.old, span.first, span.first + span.removed - 1)
  typing = {
    change = change,
    buffer = buffer,
    finish_edit = finish_edit,
    row = change.first + span.first - 2,
    old = old,
    new = vim.list_slice(change.new, span.first, span.first + span.added - 1),
    there = old,
    frame = 0,
    undo = vim.fn.undotree(buffer).seq_cur,
    tick = api.nvim_buf_get_changedtick(buffer),
  }
  timer:start(0, FRAME_MS, next_frame)
end

---It runs before Neovim acts on the key, so the key finds the text whole.
---@param _ string
---@param typed? string
local function take_over(_, typed)
  if driving and keyboard.mode_if_typed(typed) then
    M.set(false)
    link.send({ type = "stop" })
  end
end

---@param on boolean
function M.set(on)
  driving = on
  vim.on_key(on and take_over or nil, NAMESPACE)
  if not on then
    roll_back()
  end
end

return M
