-- Ties the chat's tmux pane to the life of the Neovim that `pair open` started.
local M = {}

---The job waits on a pipe that closes however Neovim ends. An autocommand would miss a crash or a kill.
---@param pane string
function M.close_with_neovim(pane)
  vim.system(
    { "/bin/sh", "-c", 'read -r _; exec tmux kill-pane -t "$1"', "sh", pane },
    { stdin = true, stdout = false, stderr = false, detach = true }
  )
end

return M
