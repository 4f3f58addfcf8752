-- Watching the commands that run inside Neovim: in :terminal, by :make and :!, and by other plugins.

local M = {}

---Start watching. A second call replaces the first.
function M.attach()
  local group = vim.api.nvim_create_augroup("pair.runs", { clear = true })
  require("pair.runs.terminal").attach(group)
  require("pair.runs.make").attach(group)
  require("pair.runs.shell_command").attach(group)
  require("pair.runs.dispatch").attach(group)
  vim.api.nvim_create_autocmd("User", {
    group = group,
    pattern = "OverseerListUpdate",
    callback = function()
      require("pair.runs.overseer").follow_new_tasks()
    end,
  })
end

return M
