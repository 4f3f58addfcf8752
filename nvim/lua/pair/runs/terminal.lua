-- :terminal. A shell tells of each command with OSC 133 marks; a terminal that runs one command tells by ending.

local report = require("pair.runs.report")
local screen = require("pair.runs.terminal_output")

local api = vim.api

---@class pair.Turn: pair.Run, pair.Span One command in a shell. An empty `command` is private.
---@field prompt? pair.Prompt Where to read the command, when its mark did not name it.

---@class pair.Prompt
---@field row integer
---@field column integer

---@class pair.Terminal
---@field cwd string
---@field width integer
---@field height integer
---@field shell? string The shell that it was opened with.
---@field job? pair.Run The one command it was opened for.
---@field prompt? pair.Prompt
---@field open? pair.Turn
---@field turns pair.Turn[] Those not reported yet, in order.
---@field marks integer How many came since the buffer was last read.
---@field at_prompt? boolean
---@field hooked? boolean Whether only the marks of Pair's hook count here.

local M = {}

-- A mark arrives before the buffer shows the text around it.
local SETTLE_MS, MOST_WAITS = 30, 20
local MOST_TURNS = 50
local SHELLS = { "sh", "bash", "dash", "zsh", "fish", "ksh", "mksh", "csh", "tcsh", "nu", "xonsh", "elvish", "pwsh" }

---@type table<integer, pair.Terminal>
local terminals = {}
---@type string Pair's hook has it from the environment, and signs its marks with it.
local seal

---Note the terminal's size, which is that of its largest window. Returns whether it is on screen.
---@param buffer integer
---@param terminal pair.Terminal
---@return boolean
local function measure(buffer, terminal)
  local width, height, shown = 0, 0, false
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    local info = vim.fn.getwininfo(window)[1]
    width, height = math.max(width, info.width - info.textoff), math.max(height, info.height)
    shown = shown or info.tabnr == vim.fn.tabpagenr()
  end
  if width > 0 then
    terminal.width, terminal.height = width, height
  end
  return shown
end

---What a terminal was opened for: a command, unless that is a shell to type in, and the shell that reads it.
---@param buffer integer
---@return string? command
---@return string? shell
---@return boolean? private Whether that is a fish that keeps no history.
local function opened_for(buffer)
  local argv = api.nvim_get_chan_info(vim.bo[buffer].channel).argv
  if not argv then
    return nil
  end
  local by_shell = argv[#argv - 1] == "-c" and vim.list_contains(SHELLS, vim.fs.basename(argv[1]))
  -- Some plugins add `;#name` to tell their terminals apart.
  local command = by_shell and argv[#argv]:gsub(";#%S*$", "") or report.as_line(argv)
  local program, rest = command:match("^(%S+)(.*)")
  if program and vim.list_contains(SHELLS, vim.fs.basename(program)) and not rest:find("%s[^-%s]") then
    return nil, program, vim.endswith(program, "fish") and (rest:find("%s%-%-priv") or rest:find("%s%-%a*P")) ~= nil
  end
  return program and command, by_shell and argv[1] or "sh"
end

---@param buffer integer
---@return pair.Terminal
local function terminal_of(buffer)
  if not terminals[buffer] then
    local folder = api.nvim_buf_get_name(buffer):match("^term://(.-)//%d+:") or "."
    local cwd = vim.fs.normalize(vim.fn.fnamemodify(folder, ":p"), { expand_env = false })
    terminals[buffer] = { cwd = cwd, width = vim.o.columns, height = vim.o.lines, turns = {}, marks = 0 }
  end
  return terminals[buffer]
end

---Read the command of a turn whose mark did not name it, from the prompt's end to the mark.
---@param buffer integer
---@param turn pair.Turn
---@param width integer
local function read_command(buffer, turn, width)
  local prompt = turn.prompt
  turn.prompt = nil
  -- In a full scrollback, the prompt's row has moved by now.
  if not prompt or api.nvim_buf_line_count(buffer) > vim.bo[buffer].scrollback then
    return
  end
  local lines = screen.unwrap(screen.rows(buffer, prompt.row, turn.first and turn.first - 1 or prompt.row + 9), width)
  local typed = vim.fn.strcharpart(lines[1] or "", prompt.column):gsub("%s%s%s+%S.*", "")
  turn.command = typed:find("^%S") and vim.trim(typed) or ""
end

---@param buffer integer
---@param terminal pair.Terminal
local function settle(buffer, terminal)
  local turns, readable = terminal.turns, api.nvim_buf_is_loaded(buffer)
  if readable and vim.b[buffer].pair_chat then
    terminal.turns = {}
    return
  end
  for _, turn in ipairs(readable and turns or {}) do
    read_command(buffer, turn, terminal.width)
  end
  while turns[1] and turns[1].ended do
    local turn = table.remove(turns, 1)
    if turn.command ~= "" then
      local later = vim.tbl_map(function(other)
        return other.command ~= "" and other.command
      end, turns)
      turn.output = readable and turn.exit and screen.output(buffer, turn, later, terminal.width) or nil
      report.ended(turn)
    end
  end
  if turns[1] and turns[1].command ~= "" and not turns[1].announced then
    turns[1].announced = true
    report.started(turns[1])
  end
  if readable and terminal.at_prompt and not terminal.prompt then
    -- With no row from a mark, the prompt is the last thing on the screen.
    local row, text = screen.bottom(buffer)
    terminal.prompt = { row = row, column = vim.fn.strchars((text:gsub("(%S )%s%s+%S.*", "%1"))) }
  end
end

---@param buffer integer
---@param terminal pair.Terminal
local function settle_soon(buffer, terminal)
  terminal.marks = terminal.marks + 1
  local function wait(marks, waits)
    vim.defer_fn(function()
      if terminal.marks ~= marks and waits < MOST_WAITS then
        wait(terminal.marks, waits + 1)
      else
        terminal.marks = 0
        settle(buffer, terminal)
      end
    end, SETTLE_MS)
  end
  if terminal.marks == 1 then
    wait(1, 1)
  end
end

---@param buffer integer
---@param terminal pair.Terminal
---@param options string What follows the `C` of the mark.
---@param row? integer
local function start(buffer, terminal, options, row)
  local named, cwd = options:match(";cmdline_url=([^;]*)"), options:match(";cwd_url=([^;]*)")
  local turns, open = terminal.turns, terminal.open
  -- Pair's hook and the shell or its prompt may each mark the same command.
  if open and not terminal.at_prompt and (not named or (cwd == nil and open.command ~= "")) then
    return
  elseif open or #turns >= MOST_TURNS then
    turns[#turns] = nil
  end
  measure(buffer, terminal)
  local command = vim.uri_decode(named or "")
  local top = math.max(api.nvim_buf_line_count(buffer) - terminal.height + 1, 1)
  local shell_cwd = vim.uv.fs_readlink(("/proc/%s/cwd"):format(vim.b[buffer].terminal_job_pid))
  terminal.open = {
    route = "terminal",
    command = command:find("^%S") and vim.trim(command) or "",
    shell = options:match(";shell=(%a+)") or terminal.shell,
    prompt = not named and terminal.prompt or nil,
    cwd = cwd and vim.uri_decode(cwd) or shell_cwd or terminal.cwd,
    began = vim.uv.hrtime(),
    first = row,
    top = top,
    above = screen.rows(buffer, top - 1, top),
  }
  turns[#turns + 1], terminal.prompt, terminal.at_prompt = terminal.open, nil, false
end

---@param buffer integer
---@param terminal pair.Terminal
---@param exit? integer
---@param cursor integer[]
local function finish(buffer, terminal, exit, cursor)
  local turn = terminal.open
  if turn then
    turn.ended, turn.exit, turn.last, turn.column = vim.uv.hrtime(), exit, cursor[1], cursor[2]
    turn.hidden, terminal.open = not measure(buffer, terminal), nil
  end
end

---Output may hold marks too, as a recorded session does, and must not pass for a command that the user ran.
---@param terminal pair.Terminal
---@param options string
---@return boolean
local function is_the_shells(terminal, options)
  local sealed = options:match(";pair=(%x+)") == seal
  terminal.hooked = terminal.hooked or sealed
  return sealed or not (terminal.hooked or terminal.job)
end

---@param event {buf: integer, data: string|{sequence: string, cursor: integer[]}}
local function on_request(event)
  local data = type(event.data) == "table" and event.data or { sequence = event.data or vim.v.termrequest }
  local mark, options = data.sequence:match("^\27%]133;([ABCD])(.*)")
  local folder = data.sequence:match("^\27%]7;file://[^/]*(/.*)")
  if not (mark or folder) or not api.nvim_buf_is_loaded(event.buf) then
    return
  end
  local terminal, cursor = terminal_of(event.buf), data.cursor or {}
  if folder then
    terminal.cwd = vim.uri_decode(folder)
    return
  elseif not is_the_shells(terminal, options) then
    return
  elseif mark == "C" then
    start(event.buf, terminal, options, cursor[1])
  elseif mark == "D" then
    finish(event.buf, terminal, tonumber(options:match("^;(%d%d?%d?)%f[%D]")), cursor)
  else
    terminal.at_prompt = true
    terminal.prompt = mark == "B" and cursor[1] and { row = cursor[1], column = cursor[2] } or nil
  end
  terminal.job = nil
  settle_soon(event.buf, terminal)
end

---Pickers and other plugins' tools run in unlisted buffers. Those are not commands of the user's, but toggleterm's are.
---@param buffer integer
---@return boolean
local function users_own(buffer)
  return api.nvim_buf_is_loaded(buffer)
    and (vim.bo[buffer].buflisted or api.nvim_buf_get_name(buffer):find("#toggleterm#", 1, true) ~= nil)
    and not vim.b[buffer].pair_chat
end

---@param event {buf: integer}
local function on_open(event)
  terminals[event.buf] = nil
  local terminal, command, shell, private = terminal_of(event.buf), opened_for(event.buf)
  terminal.shell, terminal.hooked = shell, private
  measure(event.buf, terminal)
  require("pair.runs.still_running").follow(event.buf, function()
    local run = terminals[event.buf] == terminal and (terminal.open or terminal.job)
    if run and run.announced then
      run.hidden = not measure(event.buf, terminal)
      return run, terminal.width
    end
  end)
  if command and not require("pair.runs.shell_command").private() then
    terminal.job = { route = "terminal", command = command, shell = shell, cwd = terminal.cwd, began = vim.uv.hrtime() }
    -- Whoever opened the buffer sets its variables after this event.
    vim.schedule(function()
      if terminal.job and users_own(event.buf) then
        terminal.job.announced = true
        report.started(terminal.job)
      end
    end)
  end
end

---@param event {buf: integer}
local function on_close(event)
  local buffer, terminal, status = event.buf, terminals[event.buf], vim.v.event.status
  terminals[buffer] = nil
  local job = terminal and terminal.job
  if terminal and terminal.open then
    finish(buffer, terminal, nil, {})
    settle_soon(buffer, terminal)
  elseif job and users_own(buffer) then
    terminal.job = nil
    job.ended, job.exit, job.hidden = vim.uv.hrtime(), status >= 0 and status or nil, not measure(buffer, terminal)
    -- Read twice: the last lines are not there yet, and the user's own autocommand may delete the buffer now.
    job.output = screen.whole(buffer, terminal.width)
    vim.defer_fn(function()
      job.output = api.nvim_buf_is_loaded(buffer) and screen.whole(buffer, terminal.width) or job.output
      report.ended(job)
    end, SETTLE_MS)
  elseif job and job.announced then
    report.ended(job)
  end
end

---@param group integer
function M.attach(group)
  -- Pair's shell hook then sends marks in place of writing to its spool. A tmux started in here changes the value.
  vim.env.PAIR_TERMINAL = "nvim" .. (vim.env.TMUX or "") .. (vim.env.TMUX_PANE or "")
  seal = seal or vim.text.hexencode(assert(vim.uv.random(8)))
  vim.env.PAIR_SEAL = seal
  api.nvim_create_autocmd("TermOpen", { group = group, callback = on_open })
  api.nvim_create_autocmd("TermRequest", { group = group, callback = on_request })
  api.nvim_create_autocmd("TermClose", { group = group, callback = on_close })
end

return M
