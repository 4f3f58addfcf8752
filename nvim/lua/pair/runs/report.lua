-- Telling the daemon of a command, in messages of bounded size.

---@class pair.Run
---@field command string
---@field cwd string
---@field route "terminal"|"make"|"bang"|"task"|"neotest"
---@field shell? string The shell that read the command, if that is not 'shell'.
---@field began integer From `vim.uv.hrtime()`.
---@field ended? integer
---@field exit? integer
---@field output? string
---@field hidden? boolean
---@field announced? boolean

local M = {}

-- Less than the daemon keeps: encoding it takes the editor's time.
local HEAD_BYTES, TAIL_BYTES = 48 * 1024, 144 * 1024
M.KEPT_BYTES = HEAD_BYTES + TAIL_BYTES
local COMMAND_BYTES = 4000
local GAP = "\n[... output left out ...]\n"

---Cut at line ends: half a line could pass for another test's name, or hold a secret without its label.
---@param head string
---@param tail string
---@return string
local function join(head, tail)
  return (head:match("^(.*)\n") or head) .. GAP .. (tail:match("^[^\n]*\n(.+)") or tail)
end

---The start and the end of a text of any size.
---@param text string
---@return string
function M.clipped(text)
  return #text > M.KEPT_BYTES and join(text:sub(1, HEAD_BYTES), text:sub(-TAIL_BYTES)) or text
end

---A program and its arguments as a line for `sh`.
---@param argv string[]
---@return string
function M.as_line(argv)
  local words = vim.tbl_map(function(word)
    return word:match("^[%w_@%%+=:,./-]+$") or "'" .. word:gsub("'", [['\'']]) .. "'"
  end, { vim.fn.exepath(vim.fs.basename(argv[1])) == argv[1] and vim.fs.basename(argv[1]) or argv[1], unpack(argv, 2) })
  return table.concat(words, " ")
end

---The start and the end of a file of any size.
---@param path string
---@return string?
function M.read(path)
  local file = io.open(path, "rb")
  if not file then
    return nil
  end
  local size = file:seek("end")
  file:seek("set")
  local text = file:read(size > HEAD_BYTES + TAIL_BYTES and HEAD_BYTES or size) or ""
  if #text < size then
    file:seek("end", #GAP - TAIL_BYTES)
    text = join(text, file:read(TAIL_BYTES - #GAP) or "")
  end
  file:close()
  return text
end

---@param shell string A shell's path, with any options.
---@return string
function M.shell_name(shell)
  return shell:gsub("%s+%-.*", ""):match("([%w_.-]*)[\"']?$")
end

---@param run pair.Run
---@param message table
local function tell(run, message)
  message.command, message.cwd = run.command:sub(1, COMMAND_BYTES), run.cwd
  require("pair.link").send(message)
end

---@param run pair.Run
function M.started(run)
  tell(run, { type = "run_started" })
end

---@param run pair.Run
---@param text string The end of what its terminal holds.
function M.so_far(run, text)
  text = #text <= TAIL_BYTES and text or text:sub(-TAIL_BYTES):match("\n(.*)") or ""
  tell(run, { type = "output", text = text, hidden = run.hidden or false, in_shell = true })
end

---With no exit code, as when its terminal was closed, the daemon only learns that it no longer runs.
---@param run pair.Run
function M.ended(run)
  tell(run, {
    type = "run",
    route = run.route,
    shell = M.shell_name(run.shell or vim.go.shell),
    exit = run.exit,
    output = run.output and M.clipped(run.output),
    seconds = ((run.ended or vim.uv.hrtime()) - run.began) / 1e9,
    hidden = run.hidden or false,
  })
end

---The exit code of the shell command that just ended. Neovim has -1 for one that Ctrl-C stopped.
---@return integer
function M.shell_exit()
  return vim.v.shell_error < 0 and 130 or vim.v.shell_error
end

return M
