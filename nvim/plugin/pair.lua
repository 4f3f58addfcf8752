-- Pair's entry points. No module loads until the first screen is drawn or the first key is pressed.

if vim.g.loaded_pair then
  return
end
vim.g.loaded_pair = true

local api = vim.api

if vim.fn.has("nvim-0.10") == 0 then
  api.nvim_command([[command! -nargs=* Pair echo "Pair needs Neovim 0.10 or newer."]])
  return
end

api.nvim_create_user_command("Pair", function(call)
  require("pair.command").run(call.args, call.range > 0 and { call.line1, call.line2 } or nil)
end, {
  nargs = "*",
  range = true,
  desc = "Talk to Pair",
  complete = function(lead, line, column)
    return require("pair.command").complete(lead, line:sub(1, column))
  end,
})

for _, name in ipairs({ "useful", "noise", "jump", "back", "accept", "dismiss", "close", "panel", "listen" }) do
  api.nvim_set_keymap("n", "<Plug>(pair-" .. name .. ")", "<Cmd>Pair " .. name .. "<CR>", { noremap = true })
end

local function start_soon()
  -- Keys typed ahead run before anything scheduled, and the first edit must not be missed.
  vim.on_key(function(key, typed)
    require("pair.lifecycle").begin()
    require("pair.watch.keyboard").pressed(key, typed)
  end, api.nvim_create_namespace("pair.keyboard"))
  vim.schedule(function()
    require("pair.lifecycle").begin()
  end)
end

api.nvim_create_autocmd("StdinReadPost", { once = true, command = "let b:pair_stdin = v:true" })
if vim.v.vim_did_enter == 1 and #api.nvim_list_uis() > 0 then
  start_soon()
else
  api.nvim_create_autocmd("UIEnter", { once = true, callback = start_soon })
end
