"""A session's start and end, and the commits and branch switches within it."""
