"""What the past says about today's code: attempts that were undone, how a failure was mended before, and `/history`."""
