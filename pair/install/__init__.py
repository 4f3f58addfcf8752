"""Getting Pair onto a machine and into Neovim: `pair open`, `pair setup`, `pair uninstall` and `pair doctor`."""
