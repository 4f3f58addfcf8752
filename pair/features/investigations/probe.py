"""Asking of one version of the code whether it has the failure."""

import asyncio
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from pair.features.investigations.rerunning import files_named
from pair.features.investigations.symptom import Symptom, Verdict
from pair.features.investigations.trials import Trials, Version
from pair.git.runner import GitError
from pair.jobs.command_output import read_as_event
from pair.readers.reading import Reading

RUN_SECONDS = 600
SEARCH_SECONDS = 20 * 60
_RUNS = 100
_LEAST_RUN_SECONDS = 30
_TIMES_SLOWER = 5
_TEST_FILES = 5


@dataclass
class Probe:
    trials: Trials
    # The shell whose syntax the command has.
    typed_in: str
    private: tuple[str, ...]
    symptom: Symptom
    # It is told what is being done.
    on_progress: Callable[[str], None]

    runs: int = 0
    latest: Reading | None = None
    # The files that are the test, from the repository's top, and the test's name if they spell it out.
    exam: tuple[str, ...] = ()
    _name: str = ""
    _tracked: frozenset[str] = frozenset()
    _seconds: float = RUN_SECONDS
    _began: float = field(default_factory=time.monotonic)

    @property
    def is_spent(self) -> bool:
        return self.runs >= _RUNS or self.elapsed_seconds >= SEARCH_SECONDS

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self._began

    def is_tracked(self, file: str) -> bool:
        return file in self._tracked

    def from_root(self, file: str) -> str | None:
        """A file of the repository as the project names it. None if it is outside the project."""
        path, root = self.trials.tree.top / file, self.trials.tree.root
        return str(path.relative_to(root)) if path.is_relative_to(root) else None

    async def read(self) -> Reading | None:
        """Run the command on the files as they are. None when it does not end in time."""
        self.runs, self.latest = self.runs + 1, None
        code, output = await self.trials.run(self._seconds, self.typed_in)
        if code is None:
            return None
        root, cwd, command = self.trials.tree.root, self.trials.cwd, self.trials.command
        ran = await asyncio.to_thread(read_as_event, 0, root, cwd, command, code, output, "", self.private)
        # In a terminal, the "no" of `grep`, `diff` or `test` is no failure. Here it is what the user asked about.
        says_no = code != 0 and not ran.reading.interrupted
        self.latest = replace(ran.reading, red=True) if says_no else ran.reading
        return self.latest

    async def settle(self) -> None:
        """The failure has shown itself, so it is known how long a run takes and where the test is."""
        self._seconds = min(RUN_SECONDS, max(_LEAST_RUN_SECONDS, _TIMES_SLOWER * self.elapsed_seconds / self.runs))
        self._tracked = frozenset(await self.trials.names("ls-files"))
        top, test = self.trials.tree.top, self.symptom.test
        name = re.split(r"\[| \(", test.name)[0].rpartition("::")[2].strip() if test else ""
        if test and name and (files := await self._holding(name)):
            place = test.place.file if test.place else None
            named = [file for file in files if Path(file).stem in re.split(r"[^\w-]+", test.id)]
            placed = [file for file in files if self.from_root(file) == place]
            in_id = [file for file in named if (self.from_root(file) or file) in test.id]
            self.exam, self._name = tuple(in_id or named or placed or files[:_TEST_FILES]), name
        else:
            words = files_named(self.trials.command, str(self.trials.cwd.relative_to(top)))
            if test:
                words.append(str(self.trials.tree.root.relative_to(top) / test.id.partition("::")[0]))
            self.exam = tuple(dict.fromkeys(filter(self.is_tracked, words)))

    async def _holding(self, name: str) -> list[str]:
        try:
            return await self.trials.names("grep", "-lIFw", "-e", name)
        except GitError:
            return []

    async def verdict(self, version: Version, doing: str) -> Verdict:
        self.on_progress(doing)
        await self.trials.move_to(version)
        if not await asyncio.to_thread(self._has_test):
            return "absent"
        reading = await self.read()
        return self.symptom.judge(reading) if reading else "other"

    def _has_test(self) -> bool:
        files = [path for file in self.exam if (path := self.trials.tree.top / file).is_file()]
        if self._name:
            spelled = re.compile(rf"(?<!\w){re.escape(self._name)}(?!\w)")
            return any(spelled.search(path.read_text(errors="replace")) for path in files)
        return self.trials.cwd.is_dir() and len(files) == len(self.exam)
