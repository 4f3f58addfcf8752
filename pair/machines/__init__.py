"""One lifecycle a file: its invariants, table, guards and handlers."""
