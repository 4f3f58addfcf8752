"""What the user says in the chat for their own later use: thoughts, notes and the next step, and `where was I?`."""
