-- Wires the senses, the link and the screen together, from the start to a change of project to quitting.

local activity = require("pair.watch.activity")
local buffers = require("pair.watch.buffers")
local cursor = require("pair.watch.cursor")
local diagnostics = require("pair.watch.diagnostics")
local keyboard = require("pair.watch.keyboard")
local link = require("pair.link")
local origin = require("pair.origin")

local M = {}

---@type pair.Origin?
local from
local moved_folder = false

---Loaded at first use: most of it is not needed until the daemon has answered.
local function show()
  return require("pair.show")
end

---Send all that waits for a pause.
function M.flush()
  buffers.flush()
  activity.flush()
  cursor.flush()
end

---@return table[]
local function restate()
  return vim.list_extend(buffers.restate(), { cursor.restate() })
end

local follow_folder

---@type pair.Listener
local listener = {
  restate = restate,
  receive = function(message)
    if message.type == "watch" then
      diagnostics.resend(buffers.watch(message.file))
    else
      show().receive(message)
    end
    if message.type == "welcome" or message.type == "error" then
      follow_folder()
    end
  end,
  warn = function(text)
    show().warn(text)
  end,
  down = function()
    buffers.unwatch()
    if vim.v.exiting == vim.NIL then
      show().disconnected()
    end
  end,
}

---@param new pair.Origin
local function open(new)
  from = new
  link.open(from, listener)
  vim.tbl_map(link.send, restate())
end

---After a `:cd`, as soon as the project is known: leave it if the new folder is outside.
function follow_folder()
  local now = link.describe()
  if not (from and moved_folder and (now.welcome or now.state == "refused")) then
    return
  end
  moved_folder = false
  local cwd = vim.fn.getcwd(-1, -1)
  local root = vim.tbl_get(now, "welcome", "project", "root")
  if cwd ~= from.cwd and not (root and vim.startswith((vim.uv.fs_realpath(cwd) or cwd) .. "/", root .. "/")) then
    M.flush()
    show().clear()
    open({ cwd = cwd, purpose = from.purpose })
  end
end

---Start sensing and connect. Only the first call does anything.
function M.begin()
  local group = not from and vim.api.nvim_create_augroup("pair", {})
  keyboard.listen()
  if not group then
    return
  end
  keyboard.attach(group)
  activity.attach(group)
  cursor.attach(group)
  buffers.attach(group)
  diagnostics.attach(group)
  open(origin.find())
  require("pair.runs").attach()
  vim.api.nvim_create_autocmd("DirChanged", {
    group = group,
    pattern = "global",
    callback = function()
      moved_folder = true
      vim.schedule(follow_folder)
    end,
  })
  vim.api.nvim_create_autocmd("VimLeavePre", {
    group = group,
    callback = function()
      M.flush()
      link.close()
    end,
  })
end

---`:Pair start`: also asks again after a refusal, and cuts a wait between attempts short.
function M.start()
  M.begin()
  if link.describe().state == "refused" then
    open(origin.find())
  end
  link.hurry()
end

return M
