"""`/race`: two coding agents attempt one goal, and a check picks the winner."""
