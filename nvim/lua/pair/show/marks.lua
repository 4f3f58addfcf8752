-- Draws each test's last result at the end of its line, and each failure as a diagnostic.

local buffers = require("pair.watch.buffers")
local options = require("pair.options")
require("pair.show.style")

local M = {}

local api = vim.api
local MARKS, FAILURES = api.nvim_create_namespace("pair.marks"), api.nvim_create_namespace("pair.tests")
local LOOKS = { passed = { "✓", "PairPassed" }, failed = { "✗", "PairFailed" }, stale = { "○", "PairStale" } }

-- Loading `vim.diagnostic` takes milliseconds, so it waits for the first failure.
local has_diagnosed = false

---Those of `items` that are in the buffer, and that neotest does not draw there.
---@generic T: {line: integer, neotest: boolean}
---@param items T[]
---@param buffer integer
---@param ask "shows_mark"|"shows_failure"
---@return T[]
local function ours(items, buffer, ask)
  local neotest = package.loaded["neotest.config"] and require("pair.runs.neotest")
  return vim.tbl_filter(function(item)
    return item.line <= api.nvim_buf_line_count(buffer) and not (neotest and neotest[ask](buffer, item))
  end, options.get("marks") and items or {})
end

---@param message {file: string, tests: {line: integer, result: string, neotest: boolean}[]}
function M.show_tests(message)
  for _, buffer in ipairs(buffers.in_step(message.file)) do
    api.nvim_buf_clear_namespace(buffer, MARKS, 0, -1)
    for _, test in ipairs(ours(message.tests, buffer, "shows_mark")) do
      -- The lowest priority is drawn first, so a long diagnostic does not push the mark off the screen.
      local look = { virt_text = { LOOKS[test.result] }, hl_mode = "combine", invalidate = true, priority = 1 }
      api.nvim_buf_set_extmark(buffer, MARKS, test.line - 1, 0, look)
    end
  end
end

---@param message {file: string, failures: {line: integer, text: string, neotest: boolean}[]}
function M.show_failures(message)
  for _, buffer in ipairs(buffers.in_step(message.file)) do
    local diagnostics = vim.tbl_map(function(failure)
      local indent = api.nvim_buf_get_lines(buffer, failure.line - 1, failure.line, true)[1]:match("^%s*")
      return { lnum = failure.line - 1, col = #indent, message = failure.text, source = "pair" }
    end, ours(message.failures, buffer, "shows_failure"))
    if #diagnostics > 0 or has_diagnosed then
      has_diagnosed = true
      vim.diagnostic.set(FAILURES, buffer, diagnostics)
    end
  end
end

---With no daemon to keep them true, they go.
function M.clear()
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    api.nvim_buf_clear_namespace(buffer, MARKS, 0, -1)
  end
  if has_diagnosed then
    vim.diagnostic.reset(FAILURES)
  end
end

return M
