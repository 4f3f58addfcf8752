"""The event loop of the daemon: one transaction an event, effects after the commit. It names no feature."""
