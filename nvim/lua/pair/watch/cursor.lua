-- Tells the daemon which line of which file the cursor is on, a few times a second at most.

local keyboard = require("pair.watch.keyboard")
local link = require("pair.link")
local origin = require("pair.origin")

local M = {}

local SETTLE_MS = 300

local timer = assert(vim.uv.new_timer())
local by_user = false
---@type {file: string, line: integer}?
local reported

---@param window integer
---@param moved boolean
---@return table? message Nil when the window holds no file, or the daemon knows the place.
local function news(window, moved)
  local file = origin.file_of(vim.api.nvim_win_get_buf(window))
  local line = vim.api.nvim_win_get_cursor(window)[1]
  if file and not (reported and reported.file == file and reported.line == line) then
    reported = { file = file, line = line }
    return { type = "cursor", file = file, line = line, moved = moved }
  end
end

---Report the cursor of `window` now, if it is somewhere new.
---@param window integer
---@param moved boolean Whether the user put it there.
function M.report(window, moved)
  timer:stop()
  by_user = false
  local message = news(window, moved)
  if message then
    link.send(message)
  end
end

---@param after_keys? boolean
function M.flush(after_keys)
  M.report(0, after_keys or by_user)
end

---@return table? message
function M.restate()
  local last = reported
  reported = nil
  local message = news(0, false)
  reported = reported or last
  return message or last and vim.tbl_extend("error", last, { type = "cursor", moved = false })
end

---@param group integer
function M.attach(group)
  local settled = vim.schedule_wrap(M.flush)
  -- Moves in Insert mode go out with the activity, which saves an autocommand for each typed key.
  vim.api.nvim_create_autocmd({ "CursorMoved", "BufEnter" }, {
    group = group,
    callback = function()
      by_user = by_user or keyboard.acting()
      if not timer:is_active() then
        timer:start(SETTLE_MS, 0, settled)
      end
    end,
  })
end

return M
