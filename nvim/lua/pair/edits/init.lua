-- Takes what the daemon says about changes to code to the module that shows or makes them.

local apply = require("pair.edits.apply")
local drive = require("pair.edits.drive")
local inline = require("pair.show.inline")
local preview = require("pair.edits.preview")
local scratch = require("pair.edits.scratch")

local M = {}

local api = vim.api
local MARKS = api.nvim_create_namespace("pair.ownership")

---@type table<string, fun(message: table, reply: boolean)>
M.HANDLERS = { wrote = scratch.wrote }

function M.HANDLERS.preview(message, reply)
  inline.clear_topic("task")
  preview.update(message.suggestion and message, reply)
end

function M.HANDLERS.scratch(message, reply)
  inline.clear_topic("task")
  scratch.update(message.suggestion and message, reply)
end

function M.HANDLERS.drive(message)
  drive.set(message.on == true)
end

function M.HANDLERS.apply(message)
  if message.typed then
    return drive.type_out(message)
  end
  local show = require("pair.show")
  local made, id = apply.at_once(message)
  show.await(id)
  if made and message.suggestion then
    preview.update()
  elseif not made and not message.suggestion then
    show.tell(("%s has changed since, so it stays as it is."):format(vim.fn.fnamemodify(message.file, ":.")), "error")
  end
end

function M.HANDLERS.marks(message)
  if vim.fn.bufloaded(message.file) == 0 then
    return
  end
  local buffer = vim.fn.bufadd(message.file)
  api.nvim_buf_clear_namespace(buffer, MARKS, 0, -1)
  -- Low, so that a diagnostic's sign goes first. A deleted line's sign goes at once, without waiting for the daemon.
  local sign = { sign_text = "┊", sign_hl_group = "PairUnowned", priority = 5, invalidate = true }
  for _, span in ipairs(message.lines) do
    for line = span[1], math.min(span[2], api.nvim_buf_line_count(buffer)) do
      api.nvim_buf_set_extmark(buffer, MARKS, line - 1, 0, sign)
    end
  end
end

---The suggestion that a command means: the one on screen.
---@param command string
---@return integer?
function M.meant_by(command)
  return command == "accept" and preview.on_screen() or command == "dismiss" and scratch.under_cursor() or nil
end

function M.disconnected()
  drive.set(false)
  inline.clear_topic("drive")
  scratch.disconnected()
  preview.update()
end

return M
