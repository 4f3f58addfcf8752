"""What Pair must not read, store or send."""
