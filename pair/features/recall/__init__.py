"""Searching earlier sessions: indexing them, `/recall`, and recall within an answer."""
