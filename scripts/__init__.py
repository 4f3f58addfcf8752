"""Scripts for working on Pair."""
