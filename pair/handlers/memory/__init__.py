"""What outlasts a session: its note, picking up from it, knowledge, recall and forgetting."""
