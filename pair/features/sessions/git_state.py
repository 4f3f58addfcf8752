"""Asking git what has become of commits that were seen earlier."""

from dataclasses import dataclass
from pathlib import Path

from pair.engine.effects import Job, World
from pair.events import InProject
from pair.git import lineage


@dataclass(frozen=True)
class CommitsTraced(InProject):
    successors: dict[str, str]


@dataclass(frozen=True)
class TraceCommits(Job):
    lane = "session"

    project: int
    root: Path
    subjects: dict[str, str]

    async def run(self, world: World) -> CommitsTraced:
        return CommitsTraced(self.project, await lineage.successors(self.root, self.subjects))
