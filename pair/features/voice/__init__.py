"""Asking aloud, hearing meetings and their recordings, and reading answers aloud."""
