-- A proposed file, in a scratch buffer beside the user's window. `:w` there asks the daemon to write it.

local diff = require("pair.edits.diff")
local jump = require("pair.show.jump")
local link = require("pair.link")
local when_idle = require("pair.show.when_idle")
local windows = require("pair.show.windows")

---@class pair.Scratch
---@field offer pair.Offer
---@field buffer integer
---@field written? boolean

local M = {}

local api = vim.api
local NAMESPACE = api.nvim_create_namespace("pair.scratch")
local WIDE_COLUMNS = 140

---What is in a scratch buffer, and what is on offer. They differ until there is a pause to draw in.
---@type pair.Scratch?, pair.Offer?
local current, offered

---@param buffer integer
---@return string[]
local function lines_of(buffer)
  return api.nvim_buf_get_lines(buffer, 0, -1, false)
end

---@param scratch pair.Scratch
local function submit(scratch)
  local show = require("pair.show")
  if link.describe().state ~= "up" then
    return show.tell("Not written: Pair is not connected. `:w FILE` saves a copy.", "error")
  end
  require("pair.lifecycle").flush()
  local id = link.send({ type = "keep", suggestion = scratch.offer.suggestion, lines = lines_of(scratch.buffer) })
  if not id then
    return show.tell("Not written: that is too long to send. `:w FILE` saves a copy.", "error")
  end
  vim.bo[scratch.buffer].modified = false
  show.await(id)
end

---@param scratch pair.Scratch
---@param target string
local function write(scratch, target)
  if target == api.nvim_buf_get_name(scratch.buffer) then
    submit(scratch)
  elseif vim.uv.fs_lstat(target) and vim.v.cmdbang == 0 then
    require("pair.show").tell("That file exists. Add ! to write over it.", "error")
  else
    vim.fn.writefile(lines_of(scratch.buffer), target)
  end
end

---@param offer pair.Offer
---@return pair.Scratch
local function make(offer)
  local scratch = { offer = offer, buffer = api.nvim_create_buf(false, true) }
  local options = vim.bo[scratch.buffer]
  options.modeline, options.undolevels = false, -1
  api.nvim_buf_set_lines(scratch.buffer, 0, -1, false, offer.new)
  options.undolevels, options.buftype, options.modified = vim.go.undolevels, "acwrite", false
  local name = ("pair://%d/%s"):format(offer.suggestion, vim.fn.fnamemodify(offer.file, ":."))
  api.nvim_buf_set_name(scratch.buffer, name)
  api.nvim_create_autocmd("BufWriteCmd", {
    buffer = scratch.buffer,
    callback = function(event)
      write(scratch, event.match)
    end,
  })
  options.filetype = vim.filetype.match({ filename = offer.file }) or ""
  return scratch
end

---@param scratch pair.Scratch
---@return integer? window
local function window_of(scratch)
  return api.nvim_buf_is_valid(scratch.buffer) and vim.fn.win_findbuf(scratch.buffer)[1] or nil
end

---What the user changed in a proposed file and has not had written stays theirs to save.
---@param scratch pair.Scratch
---@return boolean
local function holds_their_work(scratch)
  if not api.nvim_buf_is_loaded(scratch.buffer) then
    return false
  end
  return vim.bo[scratch.buffer].modified
    or not (scratch.written or vim.deep_equal(lines_of(scratch.buffer), scratch.offer.new))
end

---@param scratch pair.Scratch
---@param window? integer One that a proposed file had before.
local function open(scratch, window)
  if not window then
    local beside = windows.ordinary() or 0
    local split = api.nvim_win_get_width(beside) >= WIDE_COLUMNS and "right" or "above"
    window = api.nvim_open_win(scratch.buffer, false, { split = split, win = beside })
  end
  api.nvim_win_set_buf(window, scratch.buffer)
  local offer = scratch.offer
  local name = vim.fn.fnamemodify(offer.file, ":."):gsub("%c", " "):gsub("%%", "%%%%")
  local bar = ("%%#PairText# %s %%<%s %%#PairActions# :w keeps it · :Pair dismiss skips it"):format(
    #offer.old > 0 and "Proposed change to" or "Proposed file",
    name
  )
  vim.wo[window][0].winbar = bar
  api.nvim_buf_clear_namespace(scratch.buffer, NAMESPACE, 0, -1)
  if offer.tried then
    local mark = { virt_lines = { { { "▎ ", "PairBar" }, { offer.tried, "PairActions" } } } }
    api.nvim_buf_set_extmark(scratch.buffer, NAMESPACE, api.nvim_buf_line_count(scratch.buffer) - 1, 0, mark)
  end
  if #offer.old > 0 then
    local new = lines_of(scratch.buffer)
    diff.draw({ buffer = scratch.buffer, namespace = NAMESPACE, first = 1, old = offer.old, new = new, holds = "new" })
  end
end

---@param offer? pair.Offer
local function draw(offer)
  local before = current
  if before and offer and before.offer.suggestion == offer.suggestion and api.nvim_buf_is_loaded(before.buffer) then
    return open(before, window_of(before))
  end
  local spent = before and not holds_their_work(before) and before or nil
  local window = spent and window_of(spent)
  if spent and window and not offer and spent.written and window == api.nvim_get_current_win() then
    api.nvim_win_set_buf(window, jump.buffer_for(spent.offer.file))
  end
  if spent and api.nvim_buf_is_valid(spent.buffer) then
    -- The next proposed file may be this one again, and needs the name.
    api.nvim_buf_set_name(spent.buffer, "")
  end
  current = offer and make(offer)
  if current then
    open(current, window)
  end
  if spent and api.nvim_buf_is_valid(spent.buffer) then
    api.nvim_buf_delete(spent.buffer, { force = true })
  end
end

---@param offer? pair.Offer
---@param reply? boolean
function M.update(offer, reply)
  offered = offer
  when_idle.hold("scratch", reply, function()
    draw(offer)
  end)
end

---The next daemon says what is on offer. Until then the scratch buffer stays, since it may hold the user's changes.
function M.disconnected()
  offered = nil
end

---The daemon has written or removed a file.
---@param message {file: string, suggestion: integer?}
function M.wrote(message)
  if current and current.offer.suggestion == message.suggestion then
    current.written = true
  end
  local buffer = vim.fn.bufloaded(message.file) == 1 and vim.fn.bufadd(message.file)
  if not buffer or vim.bo[buffer].modified then
    return
  elseif vim.uv.fs_stat(message.file) then
    api.nvim_buf_call(buffer, function()
      vim.cmd("silent! edit")
    end)
  else
    api.nvim_buf_delete(buffer, {})
  end
end

---@return integer? suggestion
function M.under_cursor()
  return current and api.nvim_get_current_buf() == current.buffer and current.offer.suggestion or nil
end

---`:Pair keep` is `:w` in the proposed file, so that the user's changes to it go along. One in no window is shown first.
---@return boolean handled
function M.keep()
  if offered and current and current.offer.suggestion == offered.suggestion and window_of(current) then
    submit(current)
  elseif offered then
    M.update(offered, true)
    require("pair.show").tell("Review it first. :Pair keep then writes it.")
  end
  return offered ~= nil
end

return M
