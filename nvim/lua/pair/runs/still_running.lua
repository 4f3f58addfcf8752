-- Showing the daemon the end of a terminal whose command is still running, since a watcher's cycles are runs too.

local screen = require("pair.runs.terminal_output")

local M = {}

-- The text is sent once it has been still for a moment, and now and then while it never is.
local STILL_MS, LONGEST_MS = 150, 750
local ROWS = 1000

---@param send fun()
---@return fun() changed To be called at each change of the text.
function M.when_still(send)
  ---@type integer?, integer
  local first_change, last_change = nil, 0

  local function send_when_still()
    local now = vim.uv.now()
    if now - last_change < STILL_MS and now - first_change < LONGEST_MS then
      vim.defer_fn(send_when_still, STILL_MS / 3)
      return
    end
    first_change = nil
    send()
  end

  return function()
    last_change = vim.uv.now()
    if not first_change then
      first_change = last_change
      vim.defer_fn(send_when_still, STILL_MS)
    end
  end
end

---Follow a terminal's buffer for as long as it lasts.
---@param buffer integer
---@param running fun(): pair.Run?, integer? The command that runs there now, and the terminal's width.
function M.follow(buffer, running)
  local function send()
    local run, width = running()
    if run and width and run.command ~= "" and vim.api.nvim_buf_is_loaded(buffer) then
      local bottom = screen.bottom(buffer)
      local lines = screen.unwrap(screen.rows(buffer, bottom - ROWS, bottom), width)
      require("pair.runs.report").so_far(run, table.concat(lines, "\n"))
    end
  end

  vim.api.nvim_buf_attach(buffer, false, { on_lines = M.when_still(send) })
end

return M
