"""Where one race works: its worktrees, its processes and their records, and clearing all of them away."""

import asyncio
import contextlib
import json
import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pair import limits, paths
from pair.errors import PairError
from pair.features.races.environment import secrets_in
from pair.features.races.protected import Protection, protection
from pair.git import worktrees
from pair.git.runner import GitError, git, listed_files
from pair.git.worktrees import Worktree
from pair.models.race_rubric import Checked, metric_in
from pair.models.race_terms import Terms
from pair.privacy.patterns import escaped, patterns_in
from pair.privacy.plain import plain
from pair.privacy.private import read_text
from pair.privacy.quoting import may_quote_private
from pair.processes import detached
from pair.processes.command_line import Ran, argv_of
from pair.processes.run import inheritable
from pair.readers.read import read_run
from pair.workspace import borrowed_packages

_CHECK_SECONDS = 1800
_KEPT_CHARS = 8000
# pytest counts a test as passed though its teardown or a subtest failed. Mending it would then add no passed test.
_RED_YET_PASSED = re.compile(r"^_++ ERROR at teardown of (.+) _++$|^SUBFAILED\W.{0,200}? (\S+::\S+)", re.MULTILINE)


@dataclass(frozen=True)
class Site:
    project: int
    race: int
    # It starts the names of its folders, and no other race has had it.
    name: str
    root: Path
    data: Path
    terms: Terms
    private_in_config: tuple[str, ...]
    constraints: tuple[str, ...]
    env: Mapping[str, str] = field(repr=False)
    # The worktrees that the user took over.
    spared: Collection[str] = ()
    # Which of the race's jobs it was made for.
    job: int = 0

    @cached_property
    def private(self) -> tuple[str, ...]:
        return patterns_in(self.root, self.private_in_config)

    @cached_property
    def top(self) -> Path:
        return worktrees.repository_at(self.root).top

    @property
    def records(self) -> Path:
        return self.data / "races" / self.name

    def worktree(self, label: str) -> Worktree:
        return Worktree(self.root, worktrees.folder_for(self.data, f"{self.name}-{label}"))

    def lane(self, round_number: int, racer: str) -> Worktree:
        """A racer's worktree. Its name may be anything, so the folder goes by its position."""
        return self.worktree(f"{round_number}{'ab'[self.terms.racers.index(racer)]}")

    def record(self, tree: Worktree, what: str) -> Path:
        return self.records / f"{what}-{tree.top.name.rpartition('-')[2]}"

    def order(
        self, argv: Sequence[str], cwd: Path, seconds: float, find: str = "", brief: Path | None = None, **more: str
    ) -> detached.Order:
        env = {**inheritable(self.env), "PWD": str(cwd), **more}
        if cwd != self.root:
            env |= borrowed_packages.imports_first(self.top, worktrees.repository_at(cwd).top, env)
        return detached.Order(argv, cwd, env, seconds, brief, find, secrets_in(self.env))

    async def protection(self, commit: str) -> Protection:
        files = await listed_files(self.root, "ls-tree", "-r", "--name-only", commit, "--", str(self.top))
        return await asyncio.to_thread(protection, self.terms, files, self.constraints)

    async def ignored_by_aider(self, tree: Worktree) -> str:
        """The project's own `.aiderignore` and its committed private files, which aider would map for its model."""
        own = read_text(tree.top, ".aiderignore", (), limits.BUFFER_BYTES) or ""
        files = await listed_files(tree.top, "ls-files")
        private = (file for file in files if worktrees.is_private_in(self.top, self.root, file, self.private))
        return "\n".join([own, *(f"/{escaped(Path(file))}" for file in private), ""])

    async def open(self, tree: Worktree, commit: str) -> None:
        """Make the worktree, and run the setup in it."""
        paths.private_folder(self.records)
        if not (self.records / "branches").exists():
            (self.records / "branches").write_text(json.dumps(await self._branches()))
        await worktrees.add(self.root, tree.top, commit)
        if not tree.root.is_dir():
            raise PairError(f"{self.root} has no committed file, so a worktree lacks it.")
        if self.terms.setup:
            ran = await self.run(self.record(tree, "setup"), self.terms.setup, tree.root)
            worktrees.confirm_setup(self.terms.setup, Ran(ran.code, ran.output))

    async def check(self, record: Path, cwd: Path) -> Checked:
        return await self.run(record, self.terms.check, cwd, self.terms.metric or "")

    async def run(self, record: Path, command: str, cwd: Path, find: str = "") -> Checked:
        """One of the user's commands. If an earlier daemon started it, this is that run's result."""
        order = self.order(argv_of(command), cwd, max(_CHECK_SECONDS, self.terms.minutes * 60), find)
        ended = await detached.run(record, order)
        if ended.fate in ("lost", "stopped"):
            await detached.forget(record)
            ended = await detached.run(record, order)
        if ended.fate not in ("exited", "late"):
            slow = " Is --metric too slow a pattern?" if find and ended.fate == "lost" else ""
            raise PairError(f"`{command}` gave no result: {ended.output or 'its process was killed'}.{slow}")
        return await asyncio.to_thread(checked_from, command, ended.code, ended.output, cwd, self.private, ended.found)

    async def stop_processes(self) -> None:
        await asyncio.gather(*(detached.stop(record) for record in self.records.glob("*/")))

    async def clear(self) -> None:
        """Leave no process, worktree, branch or record."""
        await self.stop_processes()
        for folder in worktrees.made_under(self.root, self.worktree("").top):
            if str(folder) not in self.spared:
                await self._drop_branches(folder)
                await worktrees.remove(self.root, folder)
        shutil.rmtree(self.records, ignore_errors=True)

    async def _branches(self) -> list[str]:
        return (await git(self.top, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")).split("\n")

    async def _drop_branches(self, folder: Path) -> None:
        """Those that a racer made and checked out. A worktree shares its branches with the user."""
        with contextlib.suppress(PairError, OSError, ValueError):
            new = set(await self._branches()).difference(json.loads((self.records / "branches").read_text()))
            if new and (folder / ".git").is_file():
                visited = [await git(folder, "rev-parse", "--abbrev-ref", "HEAD")]
                visited += (await git(folder, "log", "-g", "--format=%gs", "--grep-reflog=^checkout: ")).split()
                await git(folder, "update-ref", "--no-deref", "HEAD", "HEAD")
                for branch in new.intersection(visited):
                    with contextlib.suppress(GitError):
                        await git(self.top, "branch", "-D", "--", branch)


def tail(output: str) -> str:
    """As much of an output as is stored."""
    return output if len(output) <= _KEPT_CHARS else f"…{output[-_KEPT_CHARS:]}"


def checked_from(
    command: str, code: int | None, output: str, cwd: Path, private: tuple[str, ...], found: str | None = None
) -> Checked:
    """Output that may quote a private file is judged, but none of its text is kept."""
    reading = read_run(command, code or 0, output, cwd, cwd)
    is_private = may_quote_private(command, output, (place.file for place in reading.places), cwd, cwd, private)
    kept = "" if is_private else tail(output.replace(f"{cwd}/", ""))
    passed = reading.passed and max(reading.passed - len(set(_RED_YET_PASSED.findall(plain(output)))), 0)
    return Checked(code=code, output=kept, metric=metric_in(found), passed=passed, failed=reading.failed)
