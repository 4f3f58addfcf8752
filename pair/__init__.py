"""Pair: a pairing companion for people who program in Neovim."""

__version__ = "0.2.0"
