-- Loads the plugin for `pair open`, in a Neovim that may or may not have it installed.
local M = {}

---Before the user's config, so that it can `require("pair")` and this copy comes first.
---@param folder string
function M.offer(folder)
  local entry = vim.fn.escape(folder, ",")
  if not vim.o.runtimepath:find(entry .. ",", 1, true) then
    vim.o.runtimepath = entry .. "," .. vim.o.runtimepath
  end
end

---After the user's config: lazy.nvim has by then reset 'runtimepath' and turned Neovim's own loading off.
---@param folder string
function M.load(folder)
  if vim.fn.exists(":Pair") ~= 2 then
    M.offer(folder)
    vim.cmd.source({ folder .. "/plugin/pair.lua", magic = { file = false } })
  end
end

return M
