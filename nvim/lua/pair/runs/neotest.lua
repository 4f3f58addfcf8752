-- A neotest consumer, which reports each run's results as the text that pair/readers/tools/neotest.py reads.

local report = require("pair.runs.report")

local M = {}

local MESSAGE_LINES, DECORATOR_LINES = 12, 3

---@type table<string, true> The files for which neotest has results in this Neovim.
local has_results = {}

---@param result table A `neotest.Result`.
---@return boolean
local function has_details(result)
  return result.short ~= nil or (result.errors ~= nil and (result.status ~= "failed" or #result.errors > 0))
end

---@param node table The `neotest.Tree` of a test.
---@param result table
---@param root string
---@return string
local function described(node, result, root)
  local position, first_error = node:data(), (result.errors or {})[1] or {}
  local names = { position.name }
  for parent in node:iter_parents() do
    local above = parent:data()
    -- A case of a parametrized test is under that test, and is named in full.
    if above.type == "namespace" or (above.type == "test" and not vim.startswith(position.name, above.name)) then
      table.insert(names, 1, above.name)
    end
  end
  local file = position.path:sub(#root + 2)
  local lines =
    { ("neotest %s: %s ▸ %s"):format(result.status, file, (table.concat(names, " ▸ "):gsub("%s+", " "))) }
  if result.status == "failed" then
    local row = tonumber(first_error.line) or (node:closest_value_for("range") or { 0 })[1]
    lines[2] = ("%s:%d"):format(file, math.max(row, 0) + 1)
    vim.list_extend(lines, vim.split(tostring(first_error.message or ""), "\n", { trimempty = true }), 1, MESSAGE_LINES)
  end
  return table.concat(lines, "\n  ")
end

---The tests that are known to have run.
---@param tree table
---@param results table<string, table>
---@return string[] failed
---@return string[] others
local function tests_run(tree, results)
  local nodes, detailed = {}, {}
  for _, node in tree:iter_nodes() do
    local result = node:data().type == "test" and #node:children() == 0 and results[node:data().id]
    if result then
      nodes[#nodes + 1], has_results[node:data().path] = node, true
      detailed[result.status] = detailed[result.status] or has_details(result)
    end
  end
  local failed, others = {}, {}
  for _, node in ipairs(nodes) do
    local result = results[node:data().id]
    -- neotest gives a test that the runner left out the bare status of those around it.
    if has_details(result) or not detailed[result.status] then
      table.insert(result.status == "failed" and failed or others, described(node, result, tree:data().path))
    end
  end
  return failed, others
end

---Whether neotest shows that result for the test on a line. Its sign may be on a decorator above.
---@param buffer integer
---@param test {line: integer, result: string, neotest: boolean}
---@return boolean
function M.shows_mark(buffer, test)
  if test.neotest and has_results[vim.api.nvim_buf_get_name(buffer)] and require("neotest.config").status.enabled then
    return true
  end
  for line = test.line, math.max(test.line - DECORATOR_LINES, 1), -1 do
    local sign = vim.fn.sign_getplaced(buffer, { group = "neotest-status", lnum = line })[1].signs[1]
    if sign then
      return sign.name == "neotest_" .. test.result
    end
  end
  return false
end

---Whether neotest shows that failure, which it may do on the test's first line.
---@param buffer integer
---@param failure {line: integer, text: string, neotest: boolean}
---@return boolean
function M.shows_failure(buffer, failure)
  local is_its_own = failure.neotest and has_results[vim.api.nvim_buf_get_name(buffer)]
  local shown = vim.diagnostic.get(buffer, { namespace = vim.api.nvim_create_namespace("neotest") })
  return (is_its_own and require("neotest.config").diagnostic.enabled)
    or vim.iter(shown):any(function(diagnostic)
      return diagnostic.lnum < failure.line and vim.startswith(diagnostic.message, failure.text)
    end)
end

---@param client table A `neotest.Client`.
function M.listen(client)
  ---@type table<string, integer> By adapter.
  local began = {}
  client.listeners.run = function(adapter)
    began[adapter] = began[adapter] or vim.uv.hrtime()
  end
  client.listeners.results = function(adapter, results, partial)
    local tree = not partial and client:get_position(nil, { adapter = adapter })
    if not tree then
      return
    end
    local failed, others = tests_run(tree, results)
    local run = { route = "neotest", command = "neotest", cwd = tree:data().path, exit = math.min(#failed, 1) }
    run.began, began[adapter] = began[adapter] or vim.uv.hrtime(), nil
    if #failed + #others > 0 then
      run.output = ("neotest adapter: %s\n"):format(adapter:match("^[^:]*"))
        .. table.concat(vim.list_extend(failed, others), "\n")
      vim.schedule(function()
        report.ended(run)
      end)
    end
  end
end

return M
