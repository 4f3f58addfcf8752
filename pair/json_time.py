"""A time as `--json` spells it."""

from datetime import datetime


def json_time(at: datetime | None) -> str | None:
    """Local time to the second, with its offset."""
    return at.astimezone().isoformat(timespec="seconds") if at else None
