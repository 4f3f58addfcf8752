"""Reading a command's output: what ran, what failed and where."""
