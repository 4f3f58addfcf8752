-- Running the `pair` executable, without waiting for it.

local options = require("pair.options")

local M = {}

local TIMEOUT_MS = 60000
local LEAST_BUFFER_BYTES = 64 * 1024

---@return string
local function executable()
  return vim.fs.normalize(options.get("cmd") --[[@as string]], { expand_env = false })
end

---Run `pair ARGS --json`. `done` gets what it printed, or nil and a line that says what went wrong.
---@param args string[]
---@param done fun(printed: table?, problem: string?)
function M.ask(args, done)
  local program = executable()
  local command = vim.iter({ program, args, "--json" }):flatten():totable()
  local function finished(result)
    local ok, printed = pcall(vim.json.decode, result.stdout or "", { luanil = { object = true } })
    if ok and type(printed) == "table" then
      return done(printed)
    end
    local said = vim.trim(result.stderr or ""):match("[^\n]+$")
    done(nil, said and said:gsub("^pair: ", "") or ("`%s` gave no answer."):format(table.concat(command, " ")))
  end
  -- Detached, so that neither quitting nor Ctrl-C cuts a daemon's start short.
  if not pcall(vim.system, command, { detach = true, timeout = TIMEOUT_MS }, vim.schedule_wrap(finished)) then
    done(nil, ("Cannot run `%s`. Put it on PATH, or set vim.g.pair.cmd."):format(program))
  end
end

---Leave `pair ARGS` running, with as much of `input` as the system buffers. That text never touches the disk.
---@param args string[]
---@param input string
function M.feed(args, input)
  local pipe = assert(vim.uv.new_pipe())
  local process = vim.uv.spawn(executable(), { args = args, stdio = { pipe }, detached = true }, function() end)
  if process then
    process:unref()
    pipe:send_buffer_size(math.max(#input * 2, LEAST_BUFFER_BYTES))
    pipe:try_write(input)
  end
  pipe:close()
end

return M
