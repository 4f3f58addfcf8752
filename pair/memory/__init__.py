"""What Pair knows about a session, and how it says so without a model."""
