"""Finding the note's place again, in a file that may have changed overnight."""

import asyncio
from dataclasses import dataclass

from pair.engine.effects import Job, World
from pair.events import InProject
from pair.place import Place
from pair.workspace.files import Files


@dataclass(frozen=True)
class PlaceFound(InProject):
    """`place` is None when the file is gone."""

    note: int
    editor: int
    place: Place | None
    asked: bool


@dataclass(frozen=True)
class FindPlace(Job):
    lane = "session"

    project: int
    note: int
    editor: int
    files: Files
    place: Place
    code: str
    asked: bool

    async def run(self, world: World) -> PlaceFound:
        return PlaceFound(
            self.project,
            self.note,
            self.editor,
            await asyncio.to_thread(self.files.find, self.place, self.code),
            self.asked,
        )
