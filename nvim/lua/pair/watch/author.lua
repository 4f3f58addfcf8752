-- Who is making the change that Neovim reports right now: the user, or a plugin.

local keyboard = require("pair.watch.keyboard")

local M = {}

local MAX_FRAMES = 24
-- The frames of `M.now`, of `scripted` and of the buffer listener come first.
local FIRST_CALLER = 4

---What the Lua that set off the change is doing. Neovim calls a listener on top of that stack.
---@return "paste"|"write"|nil
local function scripted()
  local found
  for level = FIRST_CALLER, MAX_FRAMES do
    local frame = debug.getinfo(level, "f")
    if not frame then
      break
    elseif frame.func == vim.paste then
      return "paste"
    elseif level == FIRST_CALLER and frame.func ~= vim.api.nvim_exec2 and frame.func ~= vim.api.nvim_cmd then
      -- A mapping that runs `vim.cmd("normal! dd")` is a spelling of the user's keys; one that sets lines is not.
      found = "write"
    end
  end
  return found
end

---Call it straight from an `on_lines` listener, and not as a tail call.
---@return "user"|"other"
function M.now()
  local acting = keyboard.acting()
  -- Completion, snippets, pairs and comments are scripts, but they write what the user's key asked for.
  if acting and (keyboard.operating() or keyboard.inserting()) then
    return "user"
  end
  local lua = scripted()
  if lua == "paste" then
    keyboard.pasted()
    return "user"
  elseif lua or not (acting or vim.v.vim_did_enter == 0) then
    return "other"
  end
  -- Not empty inside an autocommand or a Vimscript function, which is where formatters run.
  local ok, stack = pcall(vim.fn.expand, "<stack>")
  if not acting then
    -- The user wrote a `-c` command as much as one typed after a colon.
    return stack == "command line" and "user" or "other"
  end
  return ok and (stack:find("Autocommands") or stack:find("function ")) and "other" or "user"
end

return M
