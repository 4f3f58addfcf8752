"""Coding agents as colleagues: the record of their turns, and the brief that they are handed."""
