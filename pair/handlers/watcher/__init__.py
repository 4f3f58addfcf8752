"""Unasked speech: the triggers that offer moments, who scores them, and the commands about remarks."""
