"""Putting an event off until the current one has been committed and acknowledged."""

from pair.engine.effects import Job, World
from pair.events import Event


class AfterCommit(Job):
    lane = "soon"

    event: Event

    async def run(self, world: World) -> Event:
        return self.event
