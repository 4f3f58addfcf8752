"""The user's surroundings: projects, git, the board, shells."""
