-- Takes what the daemon says to its place on the screen.

local buffers = require("pair.watch.buffers")
local edits = require("pair.edits")
local inline = require("pair.show.inline")
local jump = require("pair.show.jump")
local link = require("pair.link")
local marks = require("pair.show.marks")
local borrowed_keys = require("pair.show.borrowed_keys")
local panel = require("pair.show.panel")
local when_idle = require("pair.show.when_idle")
local preview = require("pair.edits.preview")
local status = require("pair.show.status")

local M = {}

local MAX_STREAM_BYTES = 256 * 1024
-- Pair's own wording, as against a model's answer, code or a note.
local NAME_COMMANDS = { say = true, error = true, card = true }

---The ids of the user's commands that are not done yet, and "welcome" after `:Pair start`.
---@type table<integer|string, true>
local awaited = {}
---@type table<string, string>
local streams = {}
---The remark whose words the last jump showed again.
---@type integer?
local visited_remark

---@return boolean
local function replying()
  return next(awaited) ~= nil
end

---@param words pair.Words
---@param how {reply: boolean?, panel: boolean?, piece: boolean?}
local function say(words, how)
  when_idle.hold(words.topic, how.reply, function()
    if how.panel or panel.holds(words.topic) or not inline.show(words) then
      panel.show(words, how.piece)
      if words.topic == "back" then
        -- It was asked for in order to go somewhere from it.
        panel.enter()
      end
      if words.topic then
        inline.clear_topic(words.topic)
      end
    end
  end)
end

---The plugin's own reply to a command.
---@param text string
---@param kind? string
function M.tell(text, kind)
  say({ text = text, kind = kind, topic = "notice" }, { reply = true })
end

---@param text string
function M.warn(text)
  say({ text = "Pair: " .. text, kind = "error", topic = "notice" }, { reply = replying() })
end

---@param place {file: string}
---@param reply? boolean
function M.gone(place, reply)
  say({ text = ("Cannot open %s."):format(vim.fn.fnamemodify(place.file, ":~:.")), kind = "error" }, { reply = reply })
end

---Until the daemon is done with this message, what it says is a reply.
---@param id? integer|string
function M.await(id)
  if id then
    awaited[id] = true
    inline.clear("command")
    panel.turn_page()
  end
end

function M.disconnected()
  streams = {}
  status.update({})
  marks.clear()
  edits.disconnected()
  -- A refusal ends the connection just before it is read, and it is still a reply.
  vim.schedule(function()
    awaited = {}
  end)
end

---Take everything off the screen.
function M.clear()
  when_idle.cancel()
  inline.clear("all")
  pcall(panel.close)
end

---@type table<string, fun(message: table)>
local HANDLERS = { test_marks = marks.show_tests, failures = marks.show_failures }

function HANDLERS.welcome()
  awaited.welcome = nil
  inline.clear_topic("notice")
  when_idle.cancel("notice")
end

function HANDLERS.done(message)
  awaited[message.id or ""] = nil
end

function HANDLERS.error(message)
  -- Outside any project Pair keeps quiet until it is asked.
  if message.code ~= "no_project" or replying() then
    say({ text = "Pair: " .. message.text, kind = "error", topic = "error" }, { reply = replying() })
  end
end

function HANDLERS.delta(message)
  local topic = "stream " .. message.stream
  local text = streams[topic] or ""
  if #text < MAX_STREAM_BYTES then
    streams[topic] = text .. message.text
    say({ text = streams[topic], kind = "answer", topic = topic }, { reply = replying(), piece = true })
  end
end

---In a buffer `/name` would search. Code, in backticks or behind a bar, stays as it is.
---@param text string
---@param only? string[] The commands that it may name.
---@return string
local function as_ex(text, only)
  local function respell(words, code)
    return words:gsub("%f[^%s%z]/(%l+)%f[%s%z.,;]", function(name)
      return (not only or vim.list_contains(only, name)) and ":Pair " .. name or nil
    end) .. code
  end
  return (
    text:gsub("[^\n]+", function(line)
      return not line:find("^%s*│") and line:gsub("([^`]*)(`?[^`]*`?)", respell) or nil
    end)
  )
end

function HANDLERS.message(message)
  if message.during or message.stream then
    -- The answer has moved on, so what it asked is settled.
    when_idle.cancel("approval")
    inline.clear_topic("approval")
  end
  if message.speaker == "you" then
    return
  end
  message.actions = message.actions and as_ex(message.actions)
  if message.stream then
    message.topic = "stream " .. message.stream
    streams[message.topic] = nil
  elseif message.kind == "diff" and message.suggestion then
    message.topic, message.actions = "suggestion " .. message.suggestion, preview.hints()
  elseif message.kind == "command" and message.seconds then
    -- It waits for a yes or a no, so it must not fade first.
    message.topic, message.stays = "approval", "verdict"
  elseif message.remark then
    message.text = message.editorText or message.text
    message.topic, message.stays = "remark " .. message.remark, "verdict"
    -- The chat's keys for a verdict do not work under the cursor.
    message.actions = borrowed_keys.remark_hints(message.place ~= nil)
  elseif NAME_COMMANDS[message.kind] then
    message.text = as_ex(message.text, vim.tbl_keys(link.commands()))
  end
  say(message, { reply = replying(), panel = message.show == "panel" })
end

function HANDLERS.verdict(message)
  local topic = "remark " .. message.remark
  when_idle.cancel(topic)
  if message.label and message.label ~= "" then
    when_idle.hold(nil, replying(), function()
      inline.settle(topic, message.label)
      panel.mark(message.remark, message.label)
      if visited_remark == message.remark then
        inline.clear_topic("step")
      end
    end)
  else
    inline.clear_topic(topic)
  end
end

function HANDLERS.status(message)
  status.update(message, replying())
end

function HANDLERS.jump(message)
  local reply = replying()
  when_idle.hold("jump", reply, function()
    local words = { text = message.text or "", topic = "step", stays = "edit" }
    if words.text ~= "" then
      visited_remark = message.remark
    end
    if not jump.go(message, reply) then
      M.gone(message, reply)
    elseif words.text ~= "" and not inline.show(words) then
      panel.show(words)
    end
  end)
end

function HANDLERS.quickfix(message)
  when_idle.hold("quickfix", replying(), function()
    jump.quickfix(message)
  end)
end

---@param message table
function M.receive(message)
  local handler = HANDLERS[message.type] or edits.HANDLERS[message.type]
  -- One that lacks a field is skipped, like one of an unknown type: a traceback would be a hit-enter prompt.
  if handler then
    pcall(handler, message, replying())
  end
end

function buffers.on_user_edit()
  inline.clear("edit")
end

return M
