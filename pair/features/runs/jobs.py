"""Reading a command's output into an event, and running the tests on save."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path

from pair import limits
from pair.engine.effects import Job, World
from pair.errors import PairError
from pair.events import InProject, Ran
from pair.privacy.cleaning import cleaned, mask_for_output
from pair.privacy.patterns import patterns_in
from pair.privacy.plain import plain
from pair.privacy.quoting import may_quote_private, quotable
from pair.processes.command_line import shell
from pair.readers.read import read_run

_SAVE_RUN_SECONDS = 300


def read_as_event(
    project: int,
    root: Path,
    cwd: Path,
    command: str,
    code: int,
    output: str | bytes | None,
    route: str,
    private: tuple[str, ...],
) -> Ran:
    """This reads the disk, and may take a moment."""
    mask, command = mask_for_output(command), cleaned(command).strip()[: limits.COMMAND_CHARS]
    reading = read_run(command, code, output, cwd, root, mask)
    text = output.decode(errors="replace") if isinstance(output, bytes) else output
    private = patterns_in(root, private)
    if text and may_quote_private(command, text, (place.file for place in reading.places), root, cwd, private):
        # Output that may quote a private file is judged, but none of its text is kept.
        failures = tuple(replace(failure, message="") for failure in reading.failures)
        problems = tuple(replace(problem, message="") for problem in reading.problems)
        reading = replace(reading, excerpt="", complaint="", failures=failures, problems=problems, measures=())
    folder = plain(str(cwd.relative_to(root))) if cwd.is_relative_to(root) else "."
    return Ran(project, command, folder, code, reading, route, has_output=output is not None)


@dataclass(frozen=True)
class SaveRunFailed(InProject):
    reason: str


@dataclass(frozen=True)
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
