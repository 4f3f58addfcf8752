"""Sequences of commands that the user repeats: learning, accepting and running them."""
