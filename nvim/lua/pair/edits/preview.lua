-- The suggestion on offer, as a diff in place, and the key that takes it.

local diff = require("pair.edits.diff")
local borrowed_keys = require("pair.show.borrowed_keys")
local options = require("pair.options")
local panel = require("pair.show.panel")
local when_idle = require("pair.show.when_idle")

---@class pair.Offer
---@field suggestion integer
---@field title string
---@field tried? string What the user's tests showed of it.
---@field file string
---@field first integer
---@field old string[]
---@field new string[]

local M = {}

local api = vim.api
local NAMESPACE = api.nvim_create_namespace("pair.preview")

---@type pair.Offer?, integer?
local shown, drawn_in
---The latest on offer, which may still wait for a pause.
---@type integer?
local latest

---Take its diff out of the panel, where it goes when its lines are far from the cursor.
---@param suggestion integer
local function withdraw(suggestion)
  local topic = "suggestion " .. suggestion
  when_idle.hold(topic, true, function()
    panel.drop(topic)
  end)
end

function M.erase()
  if drawn_in and api.nvim_buf_is_valid(drawn_in) then
    api.nvim_buf_clear_namespace(drawn_in, NAMESPACE, 0, -1)
    -- After an edit among them, Neovim leaves some of the virtual lines on the screen. This call is experimental.
    pcall(api.nvim__redraw, { buf = drawn_in, valid = false, flush = false })
  end
  drawn_in = nil
end

---@return string
function M.hints()
  return borrowed_keys.hint("accept", options.get("accept_key")) .. " · :Pair dismiss"
end

function M.draw()
  M.erase()
  if shown and vim.fn.bufloaded(shown.file) == 1 then
    drawn_in = vim.fn.bufadd(shown.file)
    diff.draw({
      buffer = drawn_in,
      namespace = NAMESPACE,
      first = shown.first,
      old = shown.old,
      new = shown.new,
      holds = "old",
      caption = shown.title .. " · " .. M.hints() .. (shown.tried and "\n" .. shown.tried or ""),
    })
  end
end

---@param offer? pair.Offer
---@param reply? boolean
function M.update(offer, reply)
  when_idle.cancel("preview")
  if latest and latest ~= (offer and offer.suggestion) then
    shown = nil
    M.erase()
    borrowed_keys.give_back("accept")
    withdraw(latest)
  end
  latest = offer and offer.suggestion
  if offer then
    when_idle.hold("preview", reply, function()
      shown = offer
      M.draw()
      -- The key comes with the diff and not before, so that it takes nothing unseen.
      local key = options.get("accept_key")
      if key then
        borrowed_keys.borrow("accept", key)
      end
    end)
  end
end

---@return integer? suggestion
function M.on_screen()
  return shown and shown.suggestion
end

api.nvim_create_autocmd({ "BufWinEnter", "WinResized" }, {
  group = api.nvim_create_augroup("pair.preview", {}),
  callback = function(event)
    if shown and (event.event == "WinResized" or api.nvim_buf_get_name(event.buf) == shown.file or not drawn_in) then
      vim.schedule(M.draw)
    end
  end,
})

return M
