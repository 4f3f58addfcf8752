"""The session's goal: stated by the user, or found on the board or in the branch's name."""
