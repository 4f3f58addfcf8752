"""Changes that Pair offers to the user's code, `/drive`, and who owns generated lines."""
