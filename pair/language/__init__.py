"""Reading what people write in English: times, decisions and commitments."""
