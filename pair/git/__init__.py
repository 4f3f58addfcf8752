"""Reading git, scratch worktrees, and which project a folder belongs to."""
