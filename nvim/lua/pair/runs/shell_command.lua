-- :!CMD. Neovim tells only that one has ended, so the command comes from the command line. The output comes from
-- 'verbosefile', which gets all that :redir would, and leaves a :redir that is open alone.

local report = require("pair.runs.report")

local M = {}

---@type {run: pair.Run, file: string?, earlier: integer}?
local banging
local private = false

---The shell command at the end of an Ex line, and how many before it also run a shell. A filter is none.
---@param line string
---@return string?, integer
local function shell_command(line)
  local earlier = 0
  while line ~= "" do
    local ok, parsed = pcall(vim.api.nvim_parse_cmd, line, {})
    if not ok then
      break
    elseif parsed.cmd == "!" then
      local typed = line:gsub("^([%s:]*sil%a*)!", "%1"):match("!(.*)")
      return #(parsed.range or {}) == 0 and typed or nil, earlier
    elseif parsed.cmd:match("^l?make$") or parsed.cmd:match("^l?grep") then
      earlier = earlier + 1
    end
    line = parsed.nextcmd or ""
  end
  return nil, 0
end

---The command with Neovim's `%`, `#` and `<cword>` filled in. `expandcmd()` would also run what is between backticks.
---@param typed string
---@return string
local function with_file_names(typed)
  local special = [=[\v\\[%#!]|%(\%|#\d*|\<c%(word|WORD|file)\>)%(\<|%(:[phtreS~.])*)]=]
  return vim.fn.substitute(typed, special, [=[\=submatch(0)[0] == '\' ? submatch(0)[1:] : expand(submatch(0))]=], "g")
end

---Stop waiting for the command. Returns what Neovim printed meanwhile.
---@return string?
local function stop()
  local file = banging and banging.file
  banging = nil
  if not file then
    return nil
  elseif vim.go.verbosefile == file then
    vim.go.verbosefile = ""
  end
  local ok, lines = pcall(vim.fn.readfile, file, "b")
  os.remove(file)
  return ok and table.concat(lines, "\n") or nil
end

---@param event {group: integer}
local function before(event)
  private = false
  local line = vim.fn.getcmdline()
  if vim.v.event.abort or not (line:find("!", 1, true) or line:match("^ ")) then
    return
  end
  stop()
  private = line:match("^ ") ~= nil
  local typed, earlier = shell_command(line)
  vim.api.nvim_create_autocmd("SafeState", {
    group = event.group,
    once = true,
    callback = function()
      private = false
      stop()
    end,
  })
  if private or not typed or not typed:match("%S") then
    return
  end
  local run = { route = "bang", cwd = vim.fn.getcwd(), began = vim.uv.hrtime() }
  run.command = vim.trim(with_file_names(typed))
  local file = vim.fn.tempname()
  local is_ours = vim.go.verbosefile == "" and pcall(vim.api.nvim_set_option_value, "verbosefile", file, {})
  banging = { run = run, file = is_ours and file or nil, earlier = earlier }
  report.started(run)
end

local function after()
  if not banging then
    return
  elseif banging.earlier > 0 then
    banging.earlier = banging.earlier - 1
    return
  end
  local run, printed = banging.run, stop()
  run.exit = report.shell_exit()
  if printed then
    -- Unless it was :silent, Neovim first shows the command as it ran, with `%` and `!!` expanded.
    local _, last, shown = printed:find(".*:!([^\r\n]*)\r\n")
    run.command = shown and vim.trim(shown) or run.command
    run.output = printed:sub((last or 0) + 1):gsub("^\n", ""):gsub("\nshell returned %d+\n*$", "")
  end
  report.ended(run)
end

---Whether the Ex line that is running was typed with a leading space.
---@return boolean
function M.private()
  return private
end

---@param group integer
function M.attach(group)
  vim.api.nvim_create_autocmd("CmdlineLeave", { group = group, pattern = ":", callback = before })
  vim.api.nvim_create_autocmd("ShellCmdPost", { group = group, callback = after })
end

return M
