"""Following Neovim's buffers, cursor and edits, and asking it to jump or to change text."""
