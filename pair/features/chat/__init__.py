"""Sorting what the user types into commands, the goal and questions, and `/help`."""
