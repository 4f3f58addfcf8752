"""Reading a promise's time, and asking git whether the commit that it waits for has been made."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from pair.engine.effects import Job, World
from pair.events import InProject
from pair.git import history as git
from pair.language import times as when


@dataclass(frozen=True)
class TimeRead(InProject):
    request: int
    when: when.When


@dataclass(frozen=True)
class ReadTime(Job):
    """On a thread, because the date library is slow to load."""

    lane = "promise"

    project: int
    request: int
    phrase: str
    said_at: datetime

    async def run(self, world: World) -> TimeRead:
        read = await asyncio.to_thread(when.read, self.phrase, self.said_at)
        return TimeRead(self.project, self.request, read)

    def failed(self, reason: str) -> TimeRead:
        return TimeRead(self.project, self.request, when.When(trouble=reason))


@dataclass(frozen=True)
class CommitFound(InProject):
    promise: int
    since: datetime


@dataclass(frozen=True)
class LookForCommit(Job):
    lane = "promise"

    project: int
    promise: int
    root: Path
    since: datetime

    async def run(self, world: World) -> CommitFound | None:
        # Git keeps whole seconds, and a commit of the promise's own second may have come before it.
        history = await git.history(self.root, None, self.since + timedelta(seconds=1), None)
        return CommitFound(self.project, self.promise, self.since) if history.commits else None
