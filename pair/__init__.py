"""Pair: a pairing companion for people who program in Neovim."""

from pair import bytecode

__version__ = "0.2.0.dev0"

# Here, because each of Pair's processes starts with this file.
bytecode.pass_over_what_is_cut_short()
