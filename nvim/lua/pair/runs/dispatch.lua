-- vim-dispatch's :Dispatch and :Make. Wherever it runs one, it leaves the output in a file and the exit code beside it.

local report = require("pair.runs.report")

local M = {}

---@type table<string, pair.Run> By the file that gets the output.
local running = {}
---@type string?
local latest

local function report_ended()
  for file, run in pairs(running) do
    local code = tonumber(report.read(file .. ".complete") or "")
    if code then
      running[file] = nil
      local was_stopped = code < 0 or vim.fn["dispatch#request"](file).aborted
      run.exit, run.output = not was_stopped and code or nil, report.read(file)
      report.ended(run)
    end
  end
end

local function note_request()
  local request = vim.fn["dispatch#request"]()
  if request.expanded and request.file ~= latest and not require("pair.runs.shell_command").private() then
    latest = request.file
    running[latest] = {
      route = "task",
      command = request.expanded,
      cwd = vim.fn.fnamemodify(request.directory, ":p"),
      began = vim.uv.hrtime(),
      hidden = request.background == 1,
    }
    report.started(running[latest])
    -- With nowhere to run it in the background, it has ended by now.
    report_ended()
  end
end

---@param group integer
function M.attach(group)
  vim.api.nvim_create_autocmd("QuickFixCmdPost", { group = group, pattern = "dispatch-make", callback = note_request })
  vim.api.nvim_create_autocmd("ShellCmdPost", { group = group, callback = report_ended })
end

return M
