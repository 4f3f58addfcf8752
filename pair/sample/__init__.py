"""A scratch project with a red test, to try Pair on or to play a day in. `scripts/run` starts it."""
