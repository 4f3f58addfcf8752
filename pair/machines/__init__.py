"""One lifecycle a file: its invariants, states, edges, timeouts and guards."""
