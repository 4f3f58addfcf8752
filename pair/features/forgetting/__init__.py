"""`/forget`: removing an entry, a session or a project, down to the bytes."""
