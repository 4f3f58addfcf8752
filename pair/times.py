"""Times as Pair says them, in the user's own zone."""

from datetime import datetime


def duration(seconds: float) -> str:
    """`3 h 05 min`, or `12 min`."""
    hours, minutes = divmod(max(round(seconds / 60), 1), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def clock(at: datetime, now: datetime) -> str:
    """`14:05`, or `10-26 09:30` for another day."""
    local = at.astimezone()
    return local.strftime("%H:%M" if local.date() == now.astimezone().date() else "%m-%d %H:%M")


def json_time(at: datetime | None) -> str | None:
    """A time as `--json` spells it: local, to the second, with its offset."""
    return at.astimezone().isoformat(timespec="seconds") if at else None


def when(at: datetime, now: datetime) -> str:
    """`at 14:05`, `yesterday`, `on 3 May`, or `on 3 May 2025` for another year."""
    local, today = at.astimezone(), now.astimezone().date()
    days = {0: f"at {local:%H:%M}", 1: "yesterday"}
    return days.get(
        (today - local.date()).days, f"on {local.day} {local:%b}" + f" {local.year}" * (local.year != today.year)
    )
