"""Reading a promise's time, on a thread because the date library is slow to load."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pair.agenda import when
from pair.engine.effects import Job, World
from pair.engine.events import InProject


@dataclass(frozen=True)
class TimeRead(InProject):
    promise: int
    request: dict[str, Any]
    when: when.When


@dataclass(frozen=True)
class ReadTime(Job):
    lane = "promise"

    project: int
    promise: int
    request: dict[str, Any]

    async def run(self, world: World) -> TimeRead:
        read = await asyncio.to_thread(when.read, self.request["phrase"], datetime.fromisoformat(self.request["at"]))
        return TimeRead(self.project, self.promise, self.request, read)

    def failed(self, reason: str) -> TimeRead:
        return TimeRead(self.project, self.promise, self.request, when.When(trouble=reason))
