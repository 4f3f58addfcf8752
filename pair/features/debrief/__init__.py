"""The note at the end of a session: its facts, its wording and `/first`."""
