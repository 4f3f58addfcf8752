"""Finding out whether a file is one with generated lines, under a new name."""

import asyncio
import os
from dataclasses import dataclass
from pathlib import Path

from pair.engine.effects import Job, World
from pair.events import InProject
from pair.workspace import marks
from pair.workspace.marks import Mark


@dataclass(frozen=True)
class RenameSought(InProject):
    file: str
    # None when it is no other file renamed.
    former: str | None


@dataclass(frozen=True)
class SeekRename(Job):
    """It goes by the text, so it does not matter what did the renaming."""

    lane = "change"

    project: int
    root: Path
    file: str
    lines: list[str]
    marked: dict[str, list[Mark]]

    async def run(self, world: World) -> RenameSought:
        return RenameSought(self.project, self.file, await asyncio.to_thread(self._former))

    def failed(self, reason: str) -> RenameSought:
        return RenameSought(self.project, self.file, None)

    def _former(self) -> str | None:
        missing = (file for file in self.marked if not os.path.lexists(self.root / file))
        share, file = max(((marks.share_in(self.marked[file], self.lines), file) for file in missing), default=(0, ""))
        return file if share > 1 / 2 else None
