-- Tells the daemon that the user is there: the first key at once, then once a second, and once after the last.

local cursor = require("pair.watch.cursor")
local keyboard = require("pair.watch.keyboard")
local link = require("pair.link")

local M = {}

local EVERY_MS = 1000
-- One report stands for all the keys of a second, so it names the one that says most.
local WEIGHT = { key = 1, scroll = 2, search = 3, typing = 4 }

local timer = assert(vim.uv.new_timer())
local ticking = false
---@type string?
local pending

function M.flush()
  if pending then
    link.send({ type = "activity", kind = pending, insert = keyboard.inserting() })
    pending = nil
    cursor.flush(true)
  end
end

local tick = vim.schedule_wrap(function()
  if not pending then
    ticking = false
    timer:stop()
  end
  M.flush()
end)

---@param kind string
local function note(kind)
  if not pending or WEIGHT[kind] > WEIGHT[pending] then
    pending = kind
  end
  if not ticking then
    ticking = true
    timer:start(0, EVERY_MS, tick)
  end
end

local function searched()
  if keyboard.acting() and not vim.v.event.abort and not vim.b.pair_chat then
    note("search")
  end
end

---@param group integer
function M.attach(group)
  keyboard.on_activity = note
  vim.api.nvim_create_autocmd("CmdlineLeave", { group = group, pattern = { "/", "\\?" }, callback = searched })
  vim.api.nvim_create_autocmd("QuickFixCmdPre", { group = group, pattern = "*grep*", callback = searched })
end

return M
