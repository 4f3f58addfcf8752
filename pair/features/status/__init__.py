"""The status that the chat's header and Neovim's statusline show."""
