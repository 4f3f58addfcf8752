"""What Pair does about events that are no lifecycle of their own. Handlers decide; they do no I/O."""
