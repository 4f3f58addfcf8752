"""The long-running process: its socket, lock and protocol, and the place where everything is wired."""
