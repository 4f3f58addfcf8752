"""The slow parts: taking a snapshot, reading a session's changes, and checking a file against the last test run."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from pair import syntax
from pair.engine.contract.facts import GitState
from pair.events import InProject, InSession
from pair.features.changes import loose_ends, versions
from pair.features.changes.comparing import Pair, between, changes_in, safe_name
from pair.features.changes.diffs import diffs_of
from pair.features.changes.own_changes import own_changes
from pair.git import lineage, objects
from pair.git.history import StatusLine, commits_since
from pair.git.runner import GitError
from pair.models.changes import Code, FoundEnd, Purpose
from pair.models.code_change import CodeChange, spelled
from pair.place import Place
from pair.processes.child import ChildFailedError, in_child
from pair.repository import repository_of
from pair.workspace.files import Files

_UNMERGED = ("UU", "AA", "AU", "UA", "DU", "UD", "DD")
_CODED_PLACES = 5


class SnapshotTaken(InSession):
    purposes: tuple[Purpose, ...]
    code: Code
    run: int | None = None
    run_began: datetime | None = None
    # The tests and commands that the run has turned green, and what has changed since they were red.
    mended: tuple[str, ...] = ()
    since_red: list[CodeChange] = field(default_factory=list)
    red: Code | None = None


async def take_snapshot(
    files: Files, blank: SnapshotTaken, earlier: Code | None, red: Code | None
) -> SnapshotTaken | None:
    """`blank` with the code as it is now. `earlier` saves masking again, and `red` is what `blank.mended` failed on."""
    if repository_of(files.root) is None:
        return None
    status = await lineage.uncommitted(files.root)

    def take() -> SnapshotTaken:
        now = versions.code_now(files, status)
        since_red = [change for change in between(files, red, now) if change.is_code] if red else []
        return replace(blank, code=versions.for_storing(now, earlier), since_red=since_red, red=red)

    return await asyncio.to_thread(take)


class ChangesRead(InSession):
    changes: list[CodeChange]
    made: list[FoundEnd]
    # Where the loose ends of earlier sessions are now.
    located: Mapping[tuple[str, str], int | None]
    # Each stash's message, by its commit, and those that the session found.
    stashes: Mapping[str, str]
    old_stashes: Sequence[str]
    # A rebase, merge or the like that is under way.
    operation: str | None
    conflicts: list[FoundEnd]
    since_tested: list[CodeChange]
    # The latest edit that stands, and the definition that it is in.
    last_edit: tuple[Place, str] | None
    # The masked code at the places where a first step may start, by `file:line`.
    codes: dict[str, str]
    # By file, for the Partner.
    diffs: dict[str, str]


@dataclass(frozen=True)
class ReadChanges:
    """Reads what a session has changed, once the debrief has asked git how things stand."""

    project: int
    session: int
    # With only the buffers that are not saved.
    files: Files
    start: Code
    since: datetime
    tested: Code | None
    # The files and keys of the loose ends that are still open.
    open_ends: list[tuple[str, str]]
    # The lines that the user edited, the latest first.
    edited: list[Place]
    with_diffs: bool
    # When the session ended, if that was a while ago, as after a night's sleep.
    ended_earlier: datetime | None

    async def __call__(self, git: GitState) -> ChangesRead | None:
        # What the session left uncommitted may have been committed since.
        made_since = (
            await commits_since(self.files.root, None, self.ended_earlier, None) if self.ended_earlier else None
        )
        later = [one.hash for one in made_since.commits if one.hash not in git.commits] if made_since else []
        commits = {"": [*later, *git.commits]}
        for folder in self.start.heads.keys() - {""}:
            made = await commits_since(self.files.root / folder, None, self.since, None)
            commits[folder] = [commit.hash for commit in made.commits]
        try:
            return await asyncio.to_thread(self._read, git.status, commits, set(later))
        except GitError:
            return None

    def _read(self, status: Sequence[StatusLine], commits: dict[str, list[str]], later: set[str]) -> ChangesRead:
        files, edited = self.files, {place.file for place in self.edited}
        now, operation = versions.code_now(files, status, edited), objects.operation_under_way(files.root)
        # In the middle of a merge, what is uncommitted is mostly the other side's. So is a submodule that is new here.
        counted = [
            path
            for path in now.dirty
            if operation in (None, "bisect") and versions.repository_holding(path, now.heads) in self.start.heads
        ]
        own = own_changes(
            files, self.start, now, {folder: commits[folder] for folder in commits.keys() & now.heads}, edited, counted
        )
        own.changes = [
            one for one in own.changes if one.file in edited or not (one.commits and later >= {*one.commits})
        ]
        unmerged = [line.file for line in status if line.code in _UNMERGED][: versions.MOST_FILES]
        conflicts = loose_ends.conflicts_in(
            Pair(path, versions.ABSENT, versions.current(files, path)) for path in unmerged
        )
        made = [end for end in loose_ends.made_in(own) if end.file not in unmerged]
        renamed = {change.old_file: change.file for change in own.changes if change.old_file and not change.name}
        located = loose_ends.locate(files, [(renamed.get(path, path), key) for path, key in self.open_ends])
        last_edit = self._last_edit(own.changes, own.net)
        places = [Place(end.file, end.line) for end in (*conflicts[:1], *made[:_CODED_PLACES]) if end.line]
        places += [Place(path, line) for (path, _), line in located.items() if line][:_CODED_PLACES]
        by_weight = sorted(
            own.changes if self.with_diffs else (), key=lambda change: (not change.is_code, -change.size)
        )
        weightiest = dict.fromkeys(change.file for change in by_weight if change.file in own.net)
        return ChangesRead(
            self.project,
            self.session,
            own.changes,
            made,
            located,
            objects.head_and_stashes(files.root)[1] if now.stashes else {},
            self.start.stashes,
            operation,
            conflicts,
            [change for change in between(files, self.tested, now) if change.is_code] if self.tested else [],
            last_edit,
            files.codes([*places, *([last_edit[0]] if last_edit else [])]),
            diffs_of(part for path in weightiest for part in own.parts.get(path, [own.net[path]])),
        )

    def _last_edit(self, changes: Sequence[CodeChange], net: Mapping[str, Pair]) -> tuple[Place, str] | None:
        """The latest edit in a definition that has changed, or else in a file that has, or else the largest change."""
        standing = [change for change in changes if change.file in net and net[change.file].new.text is not None]
        edits = [place for place in self.edited if any(change.file == place.file for change in standing)]
        for place in edits[:_CODED_PLACES]:
            with suppress(ChildFailedError):
                name = in_child(partial(syntax.definition_at, place.file, net[place.file].new.text or "", place.line))
                if name and any(
                    change.file == place.file and change.name in (safe_name(name.label), *name.within)
                    for change in standing
                ):
                    return place, spelled(name.kind, safe_name(name.label))
        there = [change for change in standing if change.action != "removed"]
        best = max(
            there,
            key=lambda change: (bool(change.name), change.is_code, change.kind != "test", change.size),
            default=None,
        )
        if best and (best.name or not edits):
            return Place(best.file, best.line), spelled(best.kind, best.name)
        return (edits[0], "") if edits else None


class StalenessChecked(InProject):
    """Which files' code differs from that of a snapshot. `checked` is None when all files were looked at."""

    snapshot: int
    checked: str | None
    stale: list[str]


async def check_staleness(
    project: int, files: Files, snapshot: int, tested: Code, path: str | None
) -> StalenessChecked:
    status = [] if path else await lineage.uncommitted(files.root)

    def differences() -> list[CodeChange]:
        if path is None:
            return between(files, tested, versions.code_now(files, status))
        return changes_in(
            [Pair(path, versions.versions_in(files, tested, [path])[path], versions.current(files, path))]
        )

    stale = {change.file for change in await asyncio.to_thread(differences) if change.is_code}
    return StalenessChecked(project, snapshot, path, sorted(stale)[: versions.MOST_FILES])


class LooseEndsLocated(InProject):
    located: Mapping[tuple[str, str], int | None]


def locate_loose_ends(project: int, files: Files, wanted: list[tuple[str, str]]) -> LooseEndsLocated:
    return LooseEndsLocated(project, loose_ends.locate(files, wanted))
