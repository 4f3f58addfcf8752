"""A session's plan and its steps."""
