"""Working out the marks away from the engine."""

import asyncio
from functools import partial
from pathlib import Path

from pair.engine.effects import Job, World
from pair.events import InProject
from pair.features.marks.evidence import SeenRun, Sources
from pair.features.marks.results import FileMarks, OpenFile, marks_of
from pair.git.runner import read_git
from pair.processes.child import in_child
from pair.workspace.file_names import kindred_suffixes
from pair.workspace.files import Files


class TestsLookedAt(InProject):
    files: list[tuple[OpenFile, FileMarks]]


class LookAtTests(Job):
    lane = "marks"

    project: int
    root: Path
    private: tuple[str, ...]
    files: list[OpenFile]
    runs: list[SeenRun]
    red_tests: list[str]
    # The files that the user worked on, which are all that is known of a project without git.
    touched: list[str]

    async def run(self, world: World) -> TestsLookedAt:
        patterns = {f"*{suffix}" for file in self.files for suffix in kindred_suffixes(file.name)}
        listed = await read_git(self.root, "ls-files", "-zco", "--exclude-standard", "--", *sorted(patterns))
        names = {*listed.split("\0"), *self.touched, *(file.name for file in self.files)}
        sources = Sources(Files(self.root, self.private, {}), sorted(names))
        marks = await asyncio.to_thread(in_child, partial(marks_of, self.files, self.runs, self.red_tests, sources))
        return TestsLookedAt(self.project, list(zip(self.files, marks, strict=True)))
