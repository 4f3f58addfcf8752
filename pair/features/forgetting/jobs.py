"""Overwriting the bytes of what has been forgotten, in the database and the logs."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pair import paths
from pair.engine.effects import Job, World
from pair.events import InProject
from pair.search.deleting import scrub


@dataclass(frozen=True)
class Scrubbed(InProject):
    forgetting: int
    fault: str = ""


@dataclass(frozen=True)
class Scrub(Job):
    lane = "card"

    project: int
    forgetting: int
    file: Path

    async def run(self, world: World) -> Scrubbed:
        await asyncio.to_thread(scrub, self.file)
        # An error in the log may quote what the user typed.
        for log in self.file.parent.glob(f"{paths.log_file().name}*"):
            with suppress(FileNotFoundError):
                os.truncate(log, 0)
        return Scrubbed(self.project, self.forgetting)

    def failed(self, reason: str) -> Scrubbed:
        return Scrubbed(self.project, self.forgetting, reason)
