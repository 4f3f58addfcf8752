"""What the first chat ever says: what Pair will do, and what to try."""

from pair import paths

_LINES = (
    "I follow your edits and test runs, and stay quiet.",
    "When you stop, I write a note of what changed and what is open.",
    "Next time, I put the cursor on your first step.",
    "Try it: change some code, then type `/end`. `/help` has the rest.",
)


def introduction_once() -> str | None:
    """None if a chat has shown it before. The daemon has made the data folder by now."""
    try:
        (paths.data_folder() / "introduced").touch(mode=0o600, exist_ok=False)
    except OSError:
        return None
    return "\n".join(_LINES)
