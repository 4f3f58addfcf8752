"""The record of what Pair said, did and kept quiet about, and `/today`."""
