"""Coming back: the greeting, the jump to the first step, and where the user was."""
