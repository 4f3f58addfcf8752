-- The connection to the daemon: starting it, greeting it, and coming back when it goes. Nothing here ever waits.

local outbox = require("pair.outbox")
local json_lines = require("pair.json_lines")

---@class pair.Origin What decides the project.
---@field cwd string
---@field file? string
---@field purpose string

---@class pair.Listener
---@field receive fun(message: table) Gets each message from the daemon.
---@field restate fun(): table[] What a daemon must be told that has missed or forgotten things.
---@field warn fun(text: string) Called once an outage.
---@field down fun() Called when a connection has ended.

local M = {}

local PROTOCOL = 1
local FIRST_RETRY_MS, LAST_RETRY_MS = 200, 120000
local ANSWER_MS = 8000
-- A connection that lasts this long ends an outage. A shorter one may be a daemon that dies at every start.
local STEADY_MS = 10000
local QUIET_FAILURES = 4
local FROZEN = "The daemon does not answer. `pair daemon stop` ends it, and Neovim starts a new one."

---@type "off"|"starting"|"greeting"|"up"|"waiting"|"refused"
local state = "off"
---@type pair.Origin, pair.Listener
local origin, listener
---@type uv.uv_pipe_t?
local pipe
---@type table?, {first: integer?, last: integer?}?
local welcome, resume
---@type string?
local problem
---@type string By this name the daemon knows a message that it has stored already.
local sender
local attempt, failures, reads, up_since = 0, 0, 0, 0
local warned, behind, greeted = false, false, false
local retry, watchdog = assert(vim.uv.new_timer()), assert(vim.uv.new_timer())

---@param text string
local function warn(text)
  problem = text
  if not warned then
    warned = true
    vim.schedule(function()
      listener.warn(text)
    end)
  end
end

local function expect_answer()
  if not watchdog:is_active() then
    local before = reads
    -- Scheduled, so that an answer counts which came while Neovim itself was busy or suspended.
    local check = vim.schedule_wrap(function()
      if pipe and reads == before then
        warn(FROZEN)
      end
    end)
    watchdog:start(ANSWER_MS, 0, check)
  end
end

---@param messages table[]
---@return string
local function encode_all(messages)
  return table.concat(vim.tbl_map(json_lines.encode, messages))
end

---Write what waits, unless the last write is still stuck: libuv's own queue has no bound.
local function pump()
  if state ~= "up" or not pipe or pipe:get_write_queue_size() > 0 then
    return
  end
  local lines = outbox.take()
  if lines ~= "" then
    pipe:write(lines, pump)
  end
  if outbox.size() > 0 then
    expect_answer()
  end
end

---@param next_state "off"|"waiting"|"refused"
local function hang_up(next_state)
  state, attempt, greeted = next_state, attempt + 1, false
  retry:stop()
  watchdog:stop()
  if pipe then
    pipe:close()
    pipe = nil
    listener.down()
  end
end

local connect

---@param reason? string Said at once. Without one, the first few failures pass in silence.
local function fail(reason)
  if state == "up" and vim.uv.now() - up_since >= STEADY_MS then
    failures = 0
  end
  failures = failures + 1
  behind = behind or state == "up"
  hang_up("waiting")
  outbox.rewind()
  if reason or failures > QUIET_FAILURES then
    warn(reason or "The daemon keeps hanging up. :checkhealth pair says more.")
  end
  retry:start(math.min(FIRST_RETRY_MS * 2 ^ (failures - 1), LAST_RETRY_MS), 0, vim.schedule_wrap(connect))
end

---@param message table
local function receive(message)
  if message.type == "welcome" and pipe then
    state, welcome, up_since = "up", message, vim.uv.now()
    resume = resume or { last = message.last or 0 }
    if behind then
      behind = false
      pipe:write(encode_all(listener.restate()), pump)
    end
    pump()
  elseif message.type == "message" and message.id and resume then
    resume.last = math.max(resume.first and resume.last or 0, message.id)
    resume.first = math.min(resume.first or message.id, message.id)
  elseif message.type == "error" and (message.code == "no_project" or message.code == "protocol") then
    hang_up("refused")
    outbox.clear()
    problem = message.text
  elseif message.type == "error" and state == "greeting" then
    return fail(message.text)
  elseif (message.type == "ack" or message.type == "error") and message.id then
    outbox.settle(message.id)
  end
  listener.receive(message)
end

---The daemon has spoken, so it is not frozen.
local function heard()
  watchdog:stop()
  problem = nil
  if state ~= "up" then
    return
  end
  warned = warned and failures > 0 and vim.uv.now() - up_since < STEADY_MS
  if outbox.size() > 0 then
    expect_answer()
  elseif behind then
    behind = false
    vim.tbl_map(M.send, listener.restate())
  end
end

---@param fields? table
---@return string line
local function hello(fields)
  local usual = { type = "hello", protocol = PROTOCOL, client = "nvim", resume = resume, env = vim.uv.os_environ() }
  usual.sender = sender
  return json_lines.encode(vim.tbl_extend("force", origin, usual, fields or {}))
end

---@param socket string
local function greet(socket)
  local mine, decode = assert(vim.uv.new_pipe()), json_lines.decoder()
  state, pipe = "greeting", mine
  local read = vim.schedule_wrap(function(_, chunk)
    for _, message in ipairs(chunk and decode(chunk) or {}) do
      if pipe == mine then
        receive(message)
      end
    end
    if pipe == mine then
      (chunk and heard or fail)()
    end
  end)
  local greeting = hello()
  mine:connect(socket, function(refused)
    if refused then
      return read(refused, nil)
    end
    mine:write(greeting)
    greeted = pipe == mine
    mine:read_start(function(failure, chunk)
      reads = reads + 1
      read(failure, chunk)
    end)
    expect_answer()
  end)
end

function connect()
  if state ~= "waiting" then
    return
  end
  retry:stop()
  state = "starting"
  local mine = attempt
  require("pair.program").ask({ "daemon", "start" }, function(printed, reason)
    if mine ~= attempt then
      return
    elseif printed and type(printed.socket) == "string" then
      greet(printed.socket)
    else
      fail(reason or "`pair daemon start` named no socket.")
    end
  end)
end

---Queue a message for the daemon. It never blocks, and does nothing while Pair is off or has no project.
---@param message table
---@return integer? id What the daemon's `done` will carry. Nil for a type without one, and a message too long to send.
function M.send(message)
  if state == "off" or state == "refused" then
    return nil
  end
  local id, lost = outbox.add(message)
  if lost then
    behind = true
    warn(problem or "The daemon is not keeping up, so Pair drops the oldest of what it had to tell it.")
  end
  pump()
  return id
end

---Write what the socket takes right now, and hang up. Another process delivers what did not fit, and what a frozen
---daemon may never read.
function M.close()
  local written = false
  if pipe and greeted and pipe:get_write_queue_size() == 0 then
    local lines = outbox.take()
    written = lines == "" or pipe:try_write(lines) == #lines
  end
  if outbox.needs_confirming() or (not written and outbox.holds_work()) then
    outbox.rewind()
    local purpose = origin.purpose == "edit" and "quit" or origin.purpose
    require("pair.program").feed({ "daemon", "deliver" }, hello({ purpose = purpose }) .. outbox.take())
  end
  hang_up("off")
  outbox.clear()
end

---Connect for the project of `from`, and leave any other.
---@param from pair.Origin
---@param to pair.Listener
function M.open(from, to)
  M.close()
  origin, listener, state = from, to, "waiting"
  welcome, resume, problem, failures, behind = nil, nil, nil, 0, false
  sender = ("%d-%d-%d"):format(vim.uv.os_getpid(), vim.uv.gettimeofday())
  vim.schedule(connect)
end

---Try again now, if the link is waiting to.
M.hurry = connect

---The daemon's commands by name, each with the words that may follow it.
---@return table<string, string[]>
function M.commands()
  local choices = {}
  for _, command in ipairs(welcome and welcome.commands or {}) do
    choices[command.name] = command.choices or {}
  end
  return choices
end

---@return {state: string, problem: string?, welcome: table?, queued: integer, queued_bytes: integer}
function M.describe()
  local queued, queued_bytes = outbox.size()
  return { state = state, problem = problem, welcome = welcome, queued = queued, queued_bytes = queued_bytes }
end

return M
