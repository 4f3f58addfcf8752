-- overseer.nvim's tasks. It announces each change to its list, and a task tells its subscribers what it does.

local report = require("pair.runs.report")
local still_running = require("pair.runs.still_running")

local M = {}

---@type table<table, true>
local followed = setmetatable({}, { __mode = "k" })

---@param task table An `overseer.Task`.
local function follow(task)
  ---@type pair.Run?
  local run
  local pieces, size = {}, 0
  local printed = still_running.when_still(function()
    if run then
      report.so_far(run, table.concat(pieces))
    end
  end)

  -- A subscriber that returns anything is dropped.
  task:subscribe("on_start", function()
    local is_line = type(task.cmd) == "string"
    run = {
      route = "task",
      command = is_line and task.cmd or report.as_line(task.cmd),
      shell = not is_line and "sh" or nil,
      cwd = vim.fn.fnamemodify(task.cwd or ".", ":p"),
      began = vim.uv.hrtime(),
      hidden = true,
    }
    pieces, size = {}, 0
    report.started(run)
  end)
  task:subscribe("on_output", function(_, lines)
    pieces[#pieces + 1] = table.concat(lines, "\n")
    size = size + #pieces[#pieces]
    if size > 2 * report.KEPT_BYTES then
      pieces = { report.clipped(table.concat(pieces)) }
      size = #pieces[1]
    end
    printed()
  end)
  task:subscribe("on_complete", function(_, status)
    if run then
      run.exit, run.output = status ~= "CANCELED" and task.exit_code or nil, table.concat(pieces)
      run.hidden = #vim.fn.win_findbuf(task:get_bufnr() or -1) == 0
      report.ended(run)
      run, pieces = nil, {}
    end
  end)
end

function M.follow_new_tasks()
  for _, task in ipairs(require("overseer").list_tasks({ include_ephemeral = true })) do
    -- One runs other tasks and has no command of its own. neotest's is told of by its results.
    local is_run = task.cmd and not task.strategy.tasks
    if not followed[task] and is_run and not (task.metadata or {}).neotest_group_id then
      followed[task] = true
      follow(task)
    end
  end
end

return M
