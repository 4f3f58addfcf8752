-- The user's options, from `setup{}` or `vim.g.pair`. They are read when used, so the order of loading never matters.

---@class pair.Options
---@field useful_key? string|false
---@field noise_key? string|false
---@field jump_key? string|false
---@field back_key? string|false
---@field accept_key? string|false
---@field marks? boolean Whether tests have marks, and their failures diagnostics.
---@field cmd? string The path of the `pair` executable.

local M = {}

M.DEFAULTS = {
  useful_key = "<M-u>",
  noise_key = "<M-n>",
  jump_key = "<M-j>",
  back_key = "<M-b>",
  accept_key = "<M-y>",
  marks = true,
  cmd = "pair",
}

---@type pair.Options
local given = {}

---@param name string
---@param value any
---@return boolean
local function fits(name, value)
  if name == "marks" then
    return type(value) == "boolean" or value == 1
  end
  return (type(value) == "string" and value ~= "") or (value == false and name ~= "cmd")
end

---@return table<string, any>
local function chosen()
  return vim.tbl_extend("force", type(vim.g.pair) == "table" and vim.g.pair or {}, given)
end

---@param options? pair.Options
function M.set(options)
  if options ~= nil and type(options) ~= "table" then
    error("pair: setup() takes a table of options, or nothing", 0)
  end
  given = options or {}
end

---@param name string
---@return string|boolean
function M.get(name)
  local value = chosen()[name]
  -- Vimscript has no `false` of the everyday kind.
  if value == 0 then
    value = false
  end
  if fits(name, value) then
    return value
  end
  return name == "cmd" and fits(name, vim.env.PAIR_CMD) and vim.env.PAIR_CMD or M.DEFAULTS[name]
end

---One line for each option that is unknown or unusable, and so ignored.
---@return string[]
function M.problems()
  local found = {}
  for name, value in pairs(chosen()) do
    if not M.DEFAULTS[name] then
      local known = "useful_key, noise_key, jump_key, back_key, accept_key, marks, cmd"
      found[#found + 1] = ("Unknown option `%s`. Known: %s."):format(name, known)
    elseif not fits(name, value ~= 0 and value) then
      local wanted = ({ cmd = "the path of an executable", marks = "true or false" })[name]
        or 'a key such as "<M-u>", or false'
      found[#found + 1] = ("The option `%s` must be %s."):format(name, wanted)
    end
  end
  table.sort(found)
  return found
end

return M
