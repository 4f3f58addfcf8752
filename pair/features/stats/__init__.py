"""`pair stats`: how much Pair spoke, and how the user took it."""
