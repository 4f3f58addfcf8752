"""Changes to the user's code: offering, showing and taking them, and whose lines they then are."""
