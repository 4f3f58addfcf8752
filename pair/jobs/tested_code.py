"""Looking at the code that a run ran on, since its output speaks for that code alone."""

import asyncio
import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pair.engine.effects import Job, World
from pair.events import InProject, Ran
from pair.git import history, lineage, objects
from pair.models.database import Db
from pair.models.run import checks_of
from pair.models.session import live_session
from pair.privacy.cleaning import cleaned
from pair.readers.command import steps_of
from pair.readers.definitions import BEGINS_A_TEST, skip_marks
from pair.readers.locate import is_in_other_package
from pair.readers.programs import is_trivial
from pair.readers.reading import Definition, Failure, TestedCode
from pair.readers.scope import Invocation, folder_of, is_opaque
from pair.repository import repository_of
from pair.workspace.files import Files

_DEFINITIONS = 200
_FILE_IN_ID = re.compile(r"[^:>›]+?\.\w+(?=::| [>›] )")


class Unsettled(NamedTuple):
    """A test or command that has failed and is not known to pass."""

    key: str
    name: str
    branch: str | None
    defined_in: str | None
    command: Invocation


def unsettled_in(db: Db, project: int) -> list[Unsettled]:
    session = live_session(db, project)
    return [
        Unsettled(check.key, check.name, check.branch, check.defined_in, Invocation(check.command, check.folder))
        for check in (checks_of(db, session.id) if session else [])
        if check.result != "green" or check.passed_on
    ]


async def with_tested_code(ran: Ran, files: Files, unsettled: Sequence[Unsettled]) -> Ran:
    if is_trivial(ran.command) or not (unsettled or ran.reading.red):
        return replace(ran, code=TestedCode())
    code = await asyncio.to_thread(_on_disk, ran, files, unsettled)
    root = files.root
    if (repository := repository_of(root)) is None:
        return replace(ran, code=code)
    branch = None if lineage.is_rebasing(repository) else cleaned(await history.branch(root) or "HEAD")
    others = {one.branch for one in unsettled if branch and one.branch and one.branch != branch}
    stashed_at = await lineage.stashed_at(root, repository) if unsettled else None
    code = replace(code, branch=branch, lacks=await lineage.lacks(root, others), stashed_at=stashed_at)
    commands = {Invocation(ran.command, ran.folder), *(one.command for one in unsettled)}
    if ran.reading.passed and not ran.reading.red and any(map(is_opaque, commands)):
        suffix = next((Path(one.defined_in).suffix for one in unsettled if one.defined_in), "")
        # pytest keeps a failed test on this list until it has run again.
        lists = files.unmasked(posixpath.join(ran.folder, ".pytest_cache/v/cache/lastfailed")) or []
        not_rerun = frozenset(one.key for one in unsettled if any(f'"{one.key}"' in line for line in lists))
        code = replace(code, tests=await lineage.count_lines(root, BEGINS_A_TEST, suffix), not_rerun=not_rerun)
    return replace(ran, code=code)


def folders_entered(ran: Ran) -> tuple[str, ...]:
    """Those of the packages that its output names, or else the one that it was started in."""
    return ran.reading.packages or (folder_of(Invocation(ran.command, ran.folder)),)


def _on_disk(ran: Ran, files: Files, unsettled: Sequence[Unsettled]) -> TestedCode:
    is_apart = cache(lambda file: is_in_other_package(files.root, file, folders_entered(ran)))
    apart = frozenset(one.key for one in unsettled if one.defined_in and is_apart(one.defined_in))
    codes = files.codes(list(ran.reading.places))
    return TestedCode(_definitions(ran, files, unsettled), codes, in_other_packages=apart)


def _definitions(ran: Ran, files: Files, unsettled: Sequence[Unsettled]) -> dict[str, Definition | None]:
    lines_of = cache(lambda file: files.unmasked(file) or [])
    known = [one for one in unsettled if one.defined_in][:_DEFINITIONS]
    found = {one.key: _first_definition(one.name, [one.defined_in or ""], lines_of) for one in known}
    for failure in ran.reading.failures[:_DEFINITIONS]:
        found[failure.id] = _first_definition(failure.name, _likely_files(ran, failure), lines_of)
    return found


def _likely_files(ran: Ran, failure: Failure) -> list[str]:
    if in_id := _FILE_IN_ID.match(failure.id):
        folders = [*(posixpath.join(ran.folder, step.folder) for step in steps_of(ran.command)), "."]
        named = [posixpath.normpath(posixpath.join(folder, in_id[0])) for folder in folders]
    else:
        named = []
    places = [failure.place, *(problem.place for problem in ran.reading.problems if problem.id == failure.id)]
    return list(dict.fromkeys([*named, *(place.file for place in places if place)]))


def _first_definition(name: str, files: list[str], lines_of: Callable[[str], list[str]]) -> Definition | None:
    marks = ((file, skip_marks(name, lines_of(file))) for file in files)
    return next((Definition(file, count) for file, count in marks if count is not None), None)


class LookAtTestedCode(Job):
    lane = "session"

    ran: Ran
    files: Files
    unsettled: list[Unsettled]

    async def run(self, world: World) -> Ran:
        return await with_tested_code(self.ran, self.files, self.unsettled)

    def failed(self, reason: str) -> Ran:
        return replace(self.ran, code=TestedCode())


class BranchSeen(InProject):
    """The branch that is checked out, and which of those asked about it has just taken in."""

    branch: str | None
    merged: frozenset[str]
    # Those with a red check whose code is not here: it is in their own commits, or in a stash made on them.
    left: frozenset[str]


class LookAtBranch(Job):
    lane = "session"

    project: int
    root: Path
    others: frozenset[str]
    red_on: frozenset[str]

    async def run(self, world: World) -> BranchSeen:
        asked = self.others if self.others and await lineage.has_just_merged(self.root) else frozenset()
        branch = cleaned(await history.branch(self.root) or "") or None
        left = self.red_on - {branch} if branch else frozenset()
        if left:
            stashed = await asyncio.to_thread(objects.stashes_by_branch, self.root)
            left = left.intersection(stashed) | await lineage.lacks(self.root, left)
        return BranchSeen(self.project, branch, asked - await lineage.lacks(self.root, asked), left)
