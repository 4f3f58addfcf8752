-- :make and :lmake. The default 'shellpipe' ends in `tee`, which hides the exit code, so it is swapped while one runs.

local report = require("pair.runs.report")

local M = {}

local PIPE_STATUS = { bash = "${PIPESTATUS[0]}", zsh = "${pipestatus[1]}", fish = "$pipestatus[1]" }
local PLAIN_SHELLS = { sh = true, dash = true, ash = true, ksh = true, mksh = true }

---@type {run: pair.Run, file: string, theirs: table<string, string>?}?
local making

---A 'shellpipe' that does what the user's does, and lets the exit code through if that is the default one.
---@param file string
---@return string
local function shellpipe_for(file)
  local theirs, shell = vim.go.shellpipe, vim.fs.basename(vim.go.shell:match("^%S*"))
  if theirs:match("^2>&1%s*|%s*tee%s*$") or theirs:match("^2>&1%s*|%s*tee %%s$") then
    if PIPE_STATUS[shell] then
      return "2>&1| tee %s; exit " .. PIPE_STATUS[shell]
    elseif PLAIN_SHELLS[shell] then
      return ">%s 2>&1; s=$?; cat " .. vim.fn.shellescape(file):gsub("%%", "%%%%") .. "; exit $s"
    end
  end
  return theirs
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

---@param group integer
local function before(group)
  forget()
  if require("pair.runs.bang").private() then
    return
  end
  local file = vim.fn.tempname()
  local shellpipe = shellpipe_for(file)
  making = {
    run = { route = "make", command = vim.o.makeprg, cwd = vim.fn.getcwd(), began = vim.uv.hrtime() },
    file = file,
    theirs = { shellpipe = vim.go.shellpipe, makeef = vim.go.makeef },
  }
  vim.go.shellpipe, vim.go.makeef = shellpipe, file
  vim.api.nvim_create_autocmd("SafeState", { group = group, once = true, callback = forget })
  report.started(making.run)
end

local function after_shell()
  if making and making.theirs then
    restore()
    local run = making.run
    run.ended, run.output = vim.uv.hrtime(), report.read(making.file)
    run.exit = report.shell_exit()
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
  on("QuickFixCmdPre", {
    group = group,
    pattern = { "make", "lmake" },
    callback = function()
      before(group)
    end,
  })
  on("ShellCmdPost", { group = group, callback = after_shell })
  on("QuickFixCmdPost", { group = group, pattern = { "make", "lmake" }, callback = after })
end

return M
