"""What the calendars hold, as plain data."""

from datetime import datetime

from pydantic import BaseModel


class Occurrence(BaseModel, frozen=True):
    title: str
    starts_at: datetime
    ends_at: datetime
    all_day: bool = False
    # False for what gets no brief and no silence: all-day events, very long ones, and those marked as free time.
    is_meeting: bool = True
    # When the meeting of this name before it began.
    previous_at: datetime | None = None


class Agenda(BaseModel):
    occurrences: list[Occurrence] = []
    # Each names a file and its cause.
    problems: list[str] = []
    # The paths whose change should bring a new reading.
    watched: list[str] = []


def name_of(title: str) -> str:
    """Meetings of one name are the same whatever their case, spacing and hyphens."""
    return "".join(letter for letter in title.casefold() if letter.isalnum()) or title
