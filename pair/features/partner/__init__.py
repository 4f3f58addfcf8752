"""Answering questions with the model: its context, roles and tools, and approval of its commands."""
