-- :make and :lmake. The default 'shellpipe' ends in `tee`, which hides the exit code, so it is swapped while one runs.

local report = require("pair.runs.report")

local M = {}

local PIPE_STATUS = { bash = "${PIPESTATUS[0]}", zsh = "${pipestatus[1]}", fish = "$pipestatus[1]" }
local PLAIN_SHELLS = { sh = true, dash = true, ash = true, ksh = true, mksh = true }

---@type {run: pair.Run, file: string, theirs: table<string, string>?}?
local making

---A 'shellpipe' that does what the user's does, and leaves in `FILE.exit` the exit code that a pipe would hide.
---Nil when there is none that changes nothing else.
---@param file string
---@return string?
local function shellpipe_for(file)
  local theirs, shell = vim.go.shellpipe, report.shell_name(vim.go.shell)
  local quoted = vim.fn.shellescape(file):gsub("%%", "%%%%")
  if not theirs:find("|", 1, true) then
    return theirs
  elseif PIPE_STATUS[shell] then
    local complete = theirs:find("%s", 1, true) and theirs or theirs .. " %s"
    return ("%s; echo %s >%s.exit"):format(complete, PIPE_STATUS[shell], quoted)
  end
  -- A plain shell needs a redirection in the pipe's place, which would override one of the command's own.
  local redirects = (vim.o.makeprg .. vim.fn.histget(":")):find(">", 1, true)
  if PLAIN_SHELLS[shell] and not redirects and theirs:gsub("%%s", ""):match("^2>&1%s*|%s*tee%s*$") then
    return ">%s 2>&1; echo $? >" .. quoted .. ".exit; cat " .. quoted
  end
end

local function restore()
  if making and making.theirs then
    vim.go.shellpipe, vim.go.makeef = making.theirs.shellpipe, making.theirs.makeef
    making.theirs = nil
  end
end

---Plugins announce their own builds with the same event, and then run no shell command.
local function forget()
  restore()
  making = nil
end

---@param event {group: integer}
local function before(event)
  forget()
  local file = vim.fn.tempname()
  local shellpipe = shellpipe_for(file)
  if not shellpipe or require("pair.runs.shell_command").private() then
    return
  end
  making = {
    run = { route = "make", command = vim.o.makeprg, cwd = vim.fn.getcwd(), began = vim.uv.hrtime() },
    file = file,
    theirs = { shellpipe = vim.go.shellpipe, makeef = vim.go.makeef },
  }
  vim.go.shellpipe, vim.go.makeef = shellpipe, file
  vim.api.nvim_create_autocmd("SafeState", { group = event.group, once = true, callback = forget })
  report.started(making.run)
end

local function after_shell()
  if making and making.theirs then
    restore()
    local run = making.run
    run.ended, run.output = vim.uv.hrtime(), report.read(making.file)
    run.exit = tonumber(report.read(making.file .. ".exit") or "") or report.shell_exit()
    os.remove(making.file .. ".exit")
  end
end

---@param event {match: string}
local function after(event)
  local run = making and making.run
  forget()
  if run and run.ended then
    -- Only the list's title has the command with its arguments, and with `%` expanded.
    local list = event.match == "lmake" and vim.fn.getloclist(0, { title = 1 }) or vim.fn.getqflist({ title = 1 })
    run.command = vim.trim((list.title or ""):match("^:(.*%S)") or run.command)
    report.ended(run)
  end
end

---@param group integer
function M.attach(group)
  local on = vim.api.nvim_create_autocmd
  on("QuickFixCmdPre", { group = group, pattern = { "make", "lmake" }, callback = before })
  on("ShellCmdPost", { group = group, callback = after_shell })
  on("QuickFixCmdPost", { group = group, pattern = { "make", "lmake" }, callback = after })
end

return M
