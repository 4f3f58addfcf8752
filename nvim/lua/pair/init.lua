-- Pair's Lua API. Every other module is internal.

local M = {}

---Set options. Pair works without this call.
---@param options? pair.Options
function M.setup(options)
  require("pair.options").set(options)
end

---A neotest consumer: `consumers = { pair = require("pair").neotest }`.
---@param client table
function M.neotest(client)
  require("pair.runs.neotest").listen(client)
end

---A statusline segment with `%` escaped, or "" when there is nothing to say.
---@return string
function M.status()
  -- A statusline is drawn during start-up, which must not pay for loading the rest.
  local status = package.loaded["pair.show.status"]
  return status and status.segment() or ""
end

return M
