-- `:Pair`. Only `start`, `close` and `panel` are the plugin's own; the daemon reads the rest.

local edits = require("pair.edits")
local lifecycle = require("pair.lifecycle")
local link = require("pair.link")
local origin = require("pair.origin")
local panel = require("pair.show.panel")
local scratch = require("pair.edits.scratch")
local show = require("pair.show")

local M = {}

---@type table<string, fun()>
local OWN = {
  start = function()
    lifecycle.start()
    if link.describe().state == "up" then
      show.tell("Pair is connected.")
    else
      show.await("welcome")
    end
  end,
  close = panel.close,
  panel = function()
    if not panel.enter() then
      show.tell("The panel has had nothing to show yet.")
    end
  end,
}

---@param text string
---@param range? integer[]
local function send(text, range)
  if link.describe().state == "off" and #vim.api.nvim_list_uis() == 0 then
    return vim.api.nvim_echo({ { "Pair is off in a headless Neovim until :Pair start." } }, true, {})
  end
  lifecycle.begin()
  local now = link.describe()
  if now.state == "refused" then
    return show.tell(now.problem, "error")
  end
  lifecycle.flush()
  local id = link.send({
    type = "command",
    text = text,
    file = origin.file_of(0),
    range = range,
    suggestion = edits.meant_by(text:lower()),
  })
  if not id then
    return show.tell("That command is too long to send.", "error")
  end
  show.await(id)
  if now.problem then
    show.tell(now.problem .. " Your command waits until it is back.", "error")
    link.hurry()
  end
end

---@param args string
---@param range? integer[] The first and the last line.
function M.run(args, range)
  local text = vim.trim(args)
  local name = text:lower()
  if OWN[name] then
    OWN[name]()
  elseif not (panel.act_on_row(name) or (name == "keep" and scratch.keep())) then
    send(text == "" and "help" or text, range)
  end
end

---@param lead string The word being completed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local words = vim.split(line:match("Pa?i?r?%s+(.*)") or "", "%s+")
  local commands = link.commands()
  local offered = #words == 1 and vim.tbl_keys(vim.tbl_extend("force", commands, OWN))
    or vim.list_slice(#words == 2 and commands[words[1]:lower()] or {})
  table.sort(offered)
  return vim.tbl_filter(function(word)
    return vim.startswith(word:lower(), lead:lower())
  end, offered)
end

return M
