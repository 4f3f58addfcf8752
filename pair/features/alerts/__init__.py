"""Noticing what is worth a remark: red runs, errors in new code, and drift from the goal."""
