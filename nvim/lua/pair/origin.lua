-- Where and why this Neovim was started, and which buffers are the user's files.

local M = {}

local GIT_FILES = {
  MERGE_MSG = true,
  SQUASH_MSG = true,
  EDIT_DESCRIPTION = true,
  ["git-rebase-todo"] = true,
  ["addp-hunk-edit.diff"] = true,
  ["ADD_EDIT.patch"] = true,
}

---@param file string
---@return boolean
local function belongs_to_git(file)
  local name = file:match("[^/]*$")
  return GIT_FILES[name] or name:find("^[A-Z_]+_EDITMSG$") ~= nil
end

---The file of an ordinary buffer. Nil for a terminal, help, a folder, a plugin's URL or a message for git.
---@param buffer integer
---@return string?
function M.file_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  if name:sub(1, 1) == "/" and vim.bo[buffer].buftype == "" and not belongs_to_git(name) then
    return vim.fn.isdirectory(name) == 0 and name or nil
  end
end

---@param first string The first file argument.
---@return string
local function purpose(first)
  if belongs_to_git(first) then
    return "git"
  end
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    local buffer = vim.api.nvim_win_get_buf(window)
    if vim.wo[window].diff then
      return "diff"
    elseif vim.bo[buffer].filetype == "man" or vim.b[buffer].pair_stdin then
      return "pager"
    end
  end
  return vim.list_contains(vim.v.argv, "-") and "pager" or "edit"
end

---@return pair.Origin
function M.find()
  local first = vim.fn.argv(0, -1) --[[@as string]]
  local origin = { cwd = vim.fn.getcwd(-1, -1), purpose = purpose(first) }
  local path = first ~= "" and vim.fn.fnamemodify(first, ":p") or M.file_of(0)
  if path and vim.fn.isdirectory(path) == 1 then
    origin.cwd = vim.fs.normalize(path, { expand_env = false })
  elseif path and path:sub(1, 1) == "/" and origin.purpose == "edit" then
    -- Git's messages and a diff's copies lie outside the working tree, so there the folder decides.
    origin.file = path
  end
  return origin
end

return M
