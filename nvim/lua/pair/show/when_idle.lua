-- Holds drawing back until it disturbs nobody: the user has paused, and Neovim allows windows and text to change.

local keyboard = require("pair.watch.keyboard")

---@alias pair.Drawing {topic: string?, reply: boolean?, draw: fun()}

local M = {}

local PAUSE_MS, POLL_MS = 2000, 100
local MAX_HELD = 100
-- Textlock and its kin cannot be asked about; only trying tells.
local LOCKED = { "E565", "E523", "E11:", "E242", "E1159" }

---@type pair.Drawing[]
local held = {}
local timer = assert(vim.uv.new_timer())

---@param drawing pair.Drawing
---@return boolean
local function may_draw(drawing)
  local mode = vim.api.nvim_get_mode().mode
  -- A jump moves the cursor, which must not happen in the middle of an insert or a selection.
  if mode:find("^[cr!]") or vim.fn.getcmdwintype() ~= "" or (drawing.topic == "jump" and not mode:find("^n?t?$")) then
    return false
  end
  return keyboard.idle_ms() >= PAUSE_MS or (drawing.reply == true and not keyboard.inserting())
end

---@param drawing pair.Drawing
---@return boolean done
local function try(drawing)
  local ok, failure = pcall(drawing.draw)
  if ok then
    return true
  end
  for _, code in ipairs(LOCKED) do
    if tostring(failure):find(code, 1, true) then
      return false
    end
  end
  -- A traceback would bring a hit-enter prompt.
  local line = "Pair could not draw: " .. tostring(failure):match("[^\n]*")
  vim.api.nvim_echo({ { vim.fn.strcharpart(line, 0, vim.v.echospace - 1), "WarningMsg" } }, true, {})
  return true
end

local function release()
  local due = held
  held = {}
  for _, drawing in ipairs(due) do
    if not (may_draw(drawing) and try(drawing)) then
      held[#held + 1] = drawing
    end
  end
  if #held > 0 then
    -- Restarted only from here, so that a long prompt does not pile calls up.
    timer:start(POLL_MS, 0, vim.schedule_wrap(release))
  end
end

---@param topic? string With none, everything that is held.
function M.cancel(topic)
  held = vim.tbl_filter(function(drawing)
    return topic ~= nil and drawing.topic ~= topic
  end, held)
end

---@param topic? string A newer drawing on the same topic takes its place.
---@param reply? boolean The user's own command asked for it, so only typing in Insert mode holds it.
---@param draw fun()
function M.hold(topic, reply, draw)
  if topic then
    M.cancel(topic)
  end
  held[#held + 1] = { topic = topic, reply = reply, draw = draw }
  if #held > MAX_HELD then
    table.remove(held, 1)
  end
  -- Pieces of an answer that arrive together are drawn once.
  timer:start(0, 0, vim.schedule_wrap(release))
end

return M
