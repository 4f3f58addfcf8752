"""Finding the generated lines of files that no editor holds, which may have been changed or deleted from outside."""

import asyncio
import os
from dataclasses import dataclass

from pair.engine.effects import Job, World
from pair.events import InProject
from pair.workspace import marks
from pair.workspace.files import Files
from pair.workspace.marks import Mark


@dataclass(frozen=True)
class MarksReread(InProject):
    # By file: the marks that the job was given, and what they are now.
    found: dict[str, tuple[list[Mark], list[Mark]]]


@dataclass(frozen=True)
class RereadMarks(Job):
    lane = "change"

    project: int
    files: Files
    marked: dict[str, list[Mark]]

    async def run(self, world: World) -> MarksReread:
        return await asyncio.to_thread(self._reread)

    def failed(self, reason: str) -> MarksReread:
        return MarksReread(self.project, {})

    def _reread(self) -> MarksReread:
        found = {}
        for file, before in self.marked.items():
            lines = self.files.unmasked(file) if os.path.lexists(self.files.root / file) else []
            if lines is not None and (after := marks.after_reload(before, lines)) != before:
                found[file] = before, after
        return MarksReread(self.project, found)
