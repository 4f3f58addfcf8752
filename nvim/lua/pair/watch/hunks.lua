-- The hunks that turn one list of lines into another.

---@class pair.Hunk
---@field first integer
---@field removed integer
---@field added integer
---@field lines? string[]

local M = {}

-- Past this many, the JSON around the hunks could outgrow a socket message, so one hunk spans them all.
local MAX_HUNKS = 500

local diff = vim.fn.has("nvim-0.12") == 1 and vim.text.diff or vim.diff

---@param lines string[]
---@param first integer
---@param count integer
---@return string
local function joined(lines, first, count)
  return table.concat(lines, "\n", first, first + count - 1) .. "\n"
end

---@param old string[]
---@param new string[]
---@return pair.Hunk whole One hunk that spans every difference.
function M.span(old, new)
  local first, old_last, new_last = 1, #old, #new
  while first <= old_last and first <= new_last and old[first] == new[first] do
    first = first + 1
  end
  while first <= old_last and first <= new_last and old[old_last] == new[new_last] do
    old_last, new_last = old_last - 1, new_last - 1
  end
  return { first = first, removed = old_last - first + 1, added = new_last - first + 1 }
end

---Each hunk applies to the result of the one before, so `first` is also its place in `new`.
---@param old string[]
---@param new string[]
---@return pair.Hunk[]
function M.between(old, new)
  local whole = M.span(old, new)
  if whole.removed == 0 or whole.added == 0 then
    return whole.removed == whole.added and {} or { whole }
  end
  local before, after = joined(old, whole.first, whole.removed), joined(new, whole.first, whole.added)
  local found = diff(before, after, { result_type = "indices" }) --[[@as integer[][] ]]
  if #found > MAX_HUNKS then
    return { whole }
  end
  return vim.tbl_map(function(indices)
    local removed, start, added = indices[2], indices[3], indices[4]
    -- For a pure deletion, the diff names the line before the gap.
    return { first = whole.first + start - (added == 0 and 0 or 1), removed = removed, added = added }
  end, found)
end

return M
