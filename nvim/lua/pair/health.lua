-- `:checkhealth pair`: this Neovim's link and options, then what `pair doctor` finds.

local M = {}

local DOCTOR_MS = 65000

local function check_link()
  local now = require("pair.link").describe()
  if now.state == "up" and not now.problem then
    local project = now.welcome.project or {}
    vim.health.ok(("Connected to the daemon (process %s) for %s."):format(now.welcome.pid, project.root))
  elseif now.problem then
    vim.health.warn(now.problem, ":Pair start tries again.")
  elseif now.state == "off" then
    vim.health.info("Not started. A headless Neovim connects only on :Pair start.")
  else
    vim.health.info("Connecting to the daemon.")
  end
  if now.problem and now.queued > 0 then
    vim.health.info(("Waiting for the daemon: %d messages, %d bytes."):format(now.queued, now.queued_bytes))
  end
end

local function check_doctor()
  local report, problem
  require("pair.program").ask({ "doctor" }, function(printed, reason)
    report, problem = printed, reason
  end)
  -- The one place where the plugin waits: a health check must be done when it returns. Ctrl-C ends the wait.
  vim.wait(DOCTOR_MS, function()
    return (report or problem) ~= nil
  end, 20)
  if not (report and report.checks) then
    return vim.health.error(problem or "`pair doctor` gave no report.")
  end
  for _, check in ipairs(report.checks) do
    local text = ("%s: %s"):format(check.name, check.text)
    if check.status == "ok" then
      vim.health.ok(text)
    else
      vim.health[check.status == "warn" and "warn" or "error"](text, check.mend ~= "" and check.mend or nil)
    end
  end
end

function M.check()
  vim.health.start("This Neovim")
  check_link()
  for _, problem in ipairs(require("pair.options").problems()) do
    vim.health.warn(problem)
  end
  vim.health.start("pair doctor")
  check_doctor()
end

return M
