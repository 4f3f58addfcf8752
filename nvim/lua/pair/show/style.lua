-- How Pair's words look: highlight groups, and wrapping for virtual lines, which Neovim would cut off.

local M = {}

local LINKS = {
  PairText = "DiagnosticVirtualTextInfo",
  PairRemark = "DiagnosticVirtualTextWarn",
  PairError = "DiagnosticError",
  PairActions = "Comment",
  PairBar = "NonText",
  PairDone = "DiagnosticOk",
  PairOpen = "DiagnosticWarn",
  PairNext = "Title",
  PairCode = "String",
  PairSign = "DiagnosticSignInfo",
  PairAdded = "DiffAdd",
  PairRemoved = "DiffDelete",
  PairUnowned = "DiagnosticSignHint",
  PairPassed = "DiagnosticOk",
  PairFailed = "DiagnosticError",
  PairStale = "Comment",
}
local MARKS = { ["✓"] = "PairDone", ["○"] = "PairOpen" }

-- Default links outlive `:colorscheme`, and never replace the user's own.
for group, target in pairs(LINKS) do
  vim.api.nvim_set_hl(0, group, { link = target, default = true })
end

---The group of a note's first step, or of any line that begins with a mark.
---@param line string
---@param role? string
---@return string?
function M.group_of(line, role)
  return role == "first" and "PairNext" or MARKS[vim.fn.strcharpart(line, 0, 1)]
end

---Break a line into rows of at most `width` cells, at spaces where it has any.
---@param line string
---@param width integer
---@return string[]
function M.wrap(line, width)
  local rows, row = {}, ""
  local function add(piece)
    if row:find("%S") and vim.api.nvim_strwidth(row .. piece) > width then
      rows[#rows + 1], row = row, piece:gsub("^ +", "")
    else
      row = row .. piece
    end
  end
  for word in line:gsub("\t", "    "):gmatch(" *[^ ]+") do
    for _, piece in ipairs(vim.api.nvim_strwidth(word) > width and vim.fn.split(word, "\\zs") or { word }) do
      add(piece)
    end
  end
  rows[#rows + 1] = row
  return rows
end

return M
