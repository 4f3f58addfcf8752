-- The bounded queue of messages for the daemon. One that has an id stays until the daemon has stored it.

local limits = require("pair.limits")
local json_lines = require("pair.json_lines")

---@class pair.Queued
---@field line string
---@field type string
---@field id? integer
---@field topic? string A newer entry on the same topic makes this one needless.
---@field sent? boolean
---@field queued_ms integer

local M = {}

local ACKED = { edit = true, save = true, run = true, command = true, rate = true, unapplied = true, keep = true }

local LATE_MS = 250

---@type pair.Queued[]
local queue = {}
local bytes, last_id = 0, 0

---@param index integer
local function remove(index)
  bytes = bytes - #table.remove(queue, index).line
end

---@param unwanted fun(entry: pair.Queued): boolean?
local function remove_all(unwanted)
  for index = #queue, 1, -1 do
    if unwanted(queue[index]) then
      remove(index)
    end
  end
end

---@param message table
---@return string?
local function topic_of(message)
  if message.type == "activity" then
    return message.kind
  elseif message.type == "output" then
    return message.type .. message.cwd .. message.command
  elseif message.type == "cursor" or message.type == "diagnostics" then
    return message.type .. tostring(message.moved) .. message.file
  end
end

---Queue a message. When the queue is full, the oldest give way.
---One that the daemon would refuse as too long is left out.
---@param message table
---@return integer? id
---@return boolean lost Whether older messages were dropped.
function M.add(message)
  local entry = { type = message.type, topic = topic_of(message), queued_ms = vim.uv.now() }
  if ACKED[message.type] then
    last_id = last_id + 1
    entry.id = last_id
  end
  entry.line = json_lines.encode(vim.tbl_extend("force", message, { id = entry.id }))
  if #entry.line > limits.SOCKET_MESSAGE_BYTES then
    return nil, false
  end
  if entry.topic then
    remove_all(function(older)
      return older.topic == entry.topic
    end)
  end
  queue[#queue + 1] = entry
  bytes = bytes + #entry.line
  local lost = false
  while #queue > limits.QUEUE_MESSAGES or bytes > limits.QUEUE_BYTES do
    remove(1)
    lost = true
  end
  return entry.id, lost
end

---All that this connection has not had yet.
---@return string
function M.take()
  local lines = {}
  for _, entry in ipairs(queue) do
    if not entry.sent then
      lines[#lines + 1] = entry.line
      entry.sent = true
    end
  end
  remove_all(function(entry)
    return not entry.id
  end)
  return table.concat(lines)
end

---The daemon has stored or refused this message.
---@param id integer
function M.settle(id)
  remove_all(function(entry)
    return entry.id == id
  end)
end

---The connection is gone: what was not stored goes again. Whole texts do not, as the next daemon asks for its own.
function M.rewind()
  remove_all(function(entry)
    entry.sent = nil
    return entry.type == "text"
  end)
end

---Whether anything waits that is more than a look around.
---@return boolean
function M.holds_work()
  return vim.iter(queue):any(function(entry)
    return entry.id ~= nil or entry.topic == "typing" or entry.topic == "search"
  end)
end

---Whether the daemon has yet to store a command of the user's, or is late in storing anything else.
---@return boolean
function M.needs_confirming()
  return vim.iter(queue):any(function(entry)
    return entry.type == "command" or (entry.id ~= nil and vim.uv.now() - entry.queued_ms > LATE_MS)
  end)
end

function M.clear()
  queue, bytes = {}, 0
end

---@return integer messages
---@return integer bytes
function M.size()
  return #queue, bytes
end

return M
