"""A session's note in a model's words: asking for it, reading the reply, and checking each line against the facts."""
