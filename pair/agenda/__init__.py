"""Times, calendars and transcripts: reading what promises and meetings are made of."""
