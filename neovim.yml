# What selene may assume of Neovim's Lua.
base: lua51
globals:
  vim:
    any: true
