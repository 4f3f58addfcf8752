"""Background work of any kind: its queue, limits, recovery and result."""
