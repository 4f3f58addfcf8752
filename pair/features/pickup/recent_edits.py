"""Reading the code of the user's last edits."""

import asyncio
from dataclasses import dataclass

from pair.engine.effects import Job, World
from pair.events import InProject
from pair.workspace.files import Files


@dataclass(frozen=True)
class TrailRead(InProject):
    trail: int
    codes: list[list[str]]


@dataclass(frozen=True)
class ReadTrail(Job):
    lane = "session"

    project: int
    trail: int
    files: Files
    # Each is a file, a first line and a number of lines.
    spans: list[tuple[str, int, int]]

    async def run(self, world: World) -> TrailRead:
        return TrailRead(self.project, self.trail, await asyncio.to_thread(self._codes))

    def _codes(self) -> list[list[str]]:
        texts = {file: self.files.lines(file) or [] for file in {file for file, _, count in self.spans if count}}
        return [texts.get(file, [])[first - 1 : first - 1 + count] for file, first, count in self.spans]
