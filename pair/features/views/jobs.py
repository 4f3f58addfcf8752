"""Asking git what is uncommitted now, for the Now view."""

from dataclasses import dataclass
from pathlib import Path

from pair.engine.effects import Job, World
from pair.events import InProject
from pair.git import lineage
from pair.git.history import StatusLine


@dataclass(frozen=True)
class StatusRead(InProject):
    status: list[StatusLine]
    asked: bool


@dataclass(frozen=True)
class ReadStatus(Job):
    lane = "card"

    project: int
    root: Path
    # Whether the user waits for the Now view.
    asked: bool

    async def run(self, world: World) -> StatusRead:
        return StatusRead(self.project, await lineage.uncommitted(self.root), self.asked)

    def failed(self, reason: str) -> StatusRead:
        return StatusRead(self.project, [], self.asked)
