"""A project's files as the user sees them, and changes to them."""
