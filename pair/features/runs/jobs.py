"""Running the tests on save."""

import asyncio
import time
from dataclasses import replace
from pathlib import Path

from pair.engine.effects import Job, World
from pair.errors import PairError
from pair.events import InProject, Ran
from pair.features.runs.touched_tests import changed_files, touched_tests
from pair.jobs.command_output import read_as_event
from pair.privacy.patterns import patterns_in
from pair.privacy.quoting import quotable
from pair.processes.command_line import shell
from pair.readers.one_shot import TESTS, TestCommand
from pair.workspace.files import Files

_SAVE_RUN_SECONDS = 300


class SaveRunFailed(InProject):
    reason: str


class RunOnSave(Job):
    project: int
    root: Path
    command: TestCommand
    private: tuple[str, ...]
    touched: list[str]

    async def run(self, world: World) -> Ran | None:
        command, cwd = self.command.line, self.root / self.command.folder
        if TESTS in command:
            files = Files(self.root, self.private, {})
            if not (tests := await touched_tests(files, await changed_files(self.root, self.touched), self.command)):
                return None
            command = self.command.on(tests)
        began = time.monotonic()
        code, output = await shell(command, cwd, _SAVE_RUN_SECONDS, None, self.command.shell)
        seconds = time.monotonic() - began
        if code is None:
            raise PairError(f"it was stopped after {_SAVE_RUN_SECONDS} s.")
        if code in (126, 127):
            private = patterns_in(self.root, self.private)
            said = await asyncio.to_thread(quotable, command, output, self.root, cwd, private)
            raise PairError(said.strip()[-200:] or "it could not start.")
        ran = await asyncio.to_thread(
            read_as_event, self.project, self.root, cwd, command, code, output, "save", self.private
        )
        return replace(ran, seconds=seconds, shell=self.command.shell)

    def failed(self, reason: str) -> SaveRunFailed:
        return SaveRunFailed(self.project, f"The testOnSave command `{self.command.line}` failed to run: {reason}")
