"""All that takes time. A job writes no rows; it reports back as an event."""
