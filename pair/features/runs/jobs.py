"""Running the tests on save."""

import asyncio
from pathlib import Path

from pair.engine.effects import Job, World
from pair.errors import PairError
from pair.events import InProject, Ran
from pair.jobs.command_output import read_as_event
from pair.privacy.patterns import patterns_in
from pair.privacy.quoting import quotable
from pair.processes.command_line import shell

_SAVE_RUN_SECONDS = 300


class SaveRunFailed(InProject):
    reason: str


class RunOnSave(Job):
    project: int
    root: Path
    cwd: Path
    command: str
    private: tuple[str, ...]

    async def run(self, world: World) -> Ran:
        code, output = await shell(self.command, self.cwd, _SAVE_RUN_SECONDS)
        if code is None:
            raise PairError(f"it was stopped after {_SAVE_RUN_SECONDS} s.")
        if code in (126, 127):
            private = patterns_in(self.root, self.private)
            said = await asyncio.to_thread(quotable, self.command, output, self.root, self.cwd, private)
            raise PairError(said.strip()[-200:] or "it could not start.")
        return await asyncio.to_thread(
            read_as_event, self.project, self.root, self.cwd, self.command, code, output, "save", self.private
        )

    def failed(self, reason: str) -> SaveRunFailed:
        return SaveRunFailed(self.project, f"The testOnSave command `{self.command}` failed to run: {reason}")
