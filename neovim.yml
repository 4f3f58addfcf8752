# What selene may assume of Neovim's Lua.
base: lua51
globals:
  # The base leaves its arguments out.
  collectgarbage:
    any: true
  vim:
    any: true
