"""Triggers about what is easy to miss although nothing fails: in a run's output, in git's index, on another branch."""
