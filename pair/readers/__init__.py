"""Reading a command and its output: what ran, what failed and where. `tools/` has a file for each tool."""
