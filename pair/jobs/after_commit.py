"""Putting an event off until the current one has been committed and acknowledged."""

from dataclasses import dataclass

from pair.engine.effects import Job, World
from pair.events import Event


@dataclass(frozen=True)
class AfterCommit(Job):
    lane = "soon"

    event: Event

    async def run(self, world: World) -> Event:
        return self.event
