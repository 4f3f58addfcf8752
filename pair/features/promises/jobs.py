"""Reading a promise's time, and asking git whether the commit that it waits for has been made."""

from datetime import datetime, timedelta
from pathlib import Path

from pair.events import InProject
from pair.git.history import commits_since
from pair.language import times


class TimeRead(InProject):
    request: int
    when: times.When


class CommitFound(InProject):
    promise: int
    since: datetime


def read_time(project: int, request: int, phrase: str, said_at: datetime) -> TimeRead:
    """It runs as a job, because the date library is slow to load."""
    return TimeRead(project, request, times.read(phrase, said_at))


async def look_for_commit(project: int, promise: int, root: Path, since: datetime) -> CommitFound | None:
    # Git keeps whole seconds, and a commit of the promise's own second may have come before it.
    found = await commits_since(root, None, since + timedelta(seconds=1), None)
    return CommitFound(project, promise, since) if found.commits else None
