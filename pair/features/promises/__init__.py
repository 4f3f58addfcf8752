"""Things that the user said they would do, and reminding them when each is due."""
