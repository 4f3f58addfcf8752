"""The hooks for bash, zsh and fish, and the daemon's side of what they write."""
