"""Recall: storing, searching, sharing and forgetting what earlier sessions said and settled."""
