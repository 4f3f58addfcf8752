-- Tells the daemon the errors in each watched buffer, once they have settled. They quote code, so others stay unsent.

local buffers = require("pair.watch.buffers")
local link = require("pair.link")

local M = {}

local SETTLE_MS = 700
local MAX_ERRORS, MAX_ERROR_BYTES = 100, 1000

local timer = assert(vim.uv.new_timer())
---@type table<integer, true>
local changed = {}
---@type table<integer, table[]>
local reported = {}

---@param buffer integer
---@return {line: integer, text: string}[]
local function errors_in(buffer)
  local namespaces, errors = vim.api.nvim_get_namespaces(), {}
  for _, found in ipairs(vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })) do
    -- A failed test is no error in the code as typed.
    if found.namespace ~= namespaces["pair.tests"] and found.namespace ~= namespaces.neotest then
      errors[#errors + 1] = { line = found.lnum + 1, text = found.message:sub(1, MAX_ERROR_BYTES) }
    end
  end
  table.sort(errors, function(a, b)
    return a.line < b.line or (a.line == b.line and a.text < b.text)
  end)
  return vim.list_slice(errors, 1, MAX_ERRORS)
end

local report = vim.schedule_wrap(function()
  for buffer in pairs(changed) do
    local file = buffers.watched_file(buffer)
    local errors = file and errors_in(buffer)
    if errors and not vim.deep_equal(errors, reported[buffer] or {}) then
      -- The lines are those of the buffer as it is now.
      buffers.flush()
      link.send({ type = "diagnostics", file = file, errors = errors })
    end
    reported[buffer] = errors
  end
  changed = {}
end)

---@param buffer integer
local function note(buffer)
  changed[buffer] = true
  timer:start(SETTLE_MS, 0, report)
end

---For a daemon that has just begun to watch `buffer`.
---@param buffer? integer
function M.resend(buffer)
  -- With the module unloaded there are no diagnostics, and loading it takes milliseconds.
  if buffer and package.loaded["vim.diagnostic"] then
    reported[buffer] = nil
    note(buffer)
  end
end

---@param group integer
function M.attach(group)
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    group = group,
    callback = function(event)
      note(event.buf)
    end,
  })
end

return M
