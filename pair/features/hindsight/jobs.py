"""Gathering the history of some lines from git and from recall. It all blocks."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from difflib import SequenceMatcher
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from pair import events, syntax
from pair.errors import PairError
from pair.features.changes.comparing import Pair, safe_name
from pair.features.changes.moved_files import moves_among
from pair.features.changes.versions import ABSENT, MOST_FILES, in_git, version_of
from pair.features.hindsight.mentions import Subject, mentions, told
from pair.features.recall.jobs import Archive
from pair.git.objects import deleted_files
from pair.git.runner import GitError, git_blocking
from pair.models import database
from pair.models.code_change import spelled
from pair.models.entry import Entry
from pair.phrasing import counted
from pair.processes.child import ChildFailedError, in_child
from pair.search.commit_search import commit_named
from pair.workspace.files import Files, split

_FOLLOWED, _COMMITS, MOST_OTHERS = 100, 6, 12


class Lines(NamedTuple):
    first: int
    last: int


class Told(events.InProject):
    file: str
    lines: Lines
    heading: str
    # Each with its time and the id of its entry.
    items: list[tuple[datetime, str, str]]
    remarks: list[str]


def tell(archive: Archive, files: Files, file: str, lines: Lines, is_selected: bool) -> Told:
    now = files.unmasked(file)
    if now is None:
        raise PairError(f"Pair cannot read {file}.")
    name = None
    with suppress(ChildFailedError):
        name, around = in_child(partial(_definition, file, "\n".join(now), lines.first))
        lines = lines if is_selected else around
    subject = Subject(file, safe_name(name.name) if name else "")
    hashes, remarks = _commits(files, file, now, lines)
    with closing(database.connect(archive.file)) as connection, database.explained(archive.file):
        commits = list(_known(connection, archive.family, hashes))
        others = mentions(connection, archive.family, subject, hashes)[:MOST_OTHERS]
    if left_out := len(commits[_COMMITS:]):
        # The oldest says why the code is there at all.
        commits = [*commits[: _COMMITS - 1], commits[-1]]
        remarks.append(
            f"Left out: {counted(left_out, 'commit')} in between{', and older ones' * (len(hashes) == _FOLLOWED)}."
        )
    span = f"{file}:{lines.first}" + f"-{lines.last}" * (lines.last > lines.first)
    heading = f"{spelled(name.kind, safe_name(name.label))}, {span}" if name and not is_selected else span
    items = [(entry.at, told(entry, subject), entry.id) for entry in (*commits, *others)]
    return Told(archive.project, file, lines, heading, items, remarks)


def _definition(file: str, text: str, line: int) -> tuple[syntax.Name | None, Lines]:
    around = [span for span in syntax.definition_spans(file, text) if span[0] <= line <= span[1]]
    return syntax.definition_at(file, text, line), Lines(*max(around, default=(line, line)))


def _commits(files: Files, file: str, now: list[str], lines: Lines) -> tuple[list[str], list[str]]:
    """The commits that changed those lines, newest first, and what else git has to say."""
    nested = (folder for folder in PurePosixPath(file).parents[:-1] if (files.root / folder / ".git").exists())
    within = next((f"{folder}/" for folder in nested), "")
    try:
        pair = _against_head(files, within, file, now)
        old, is_changed = in_child(partial(_as_committed, split(pair.old.text or ""), now, lines))
        if old is None:
            return [], ["It has not been committed yet."]
        span = f"-L{old.first},{old.last}:{(pair.old_path or file).removeprefix(within)}"
        found = git_blocking(
            files.root / within, "log", f"-n{_FOLLOWED}", "--no-textconv", "--no-ext-diff", "-s", "--format=%H", span
        )
    except (GitError, ChildFailedError) as error:
        return [], [f"No commits: {error}"]
    return found.split(), ["It has changes that are not committed."] * is_changed


def _against_head(files: Files, within: str, file: str, now: list[str]) -> Pair:
    """The file as HEAD has it, which is under its old name after a move that is not committed yet."""

    def at_head(paths: list[str]) -> list[Pair]:
        found = in_git(files, [within], [(path, f"HEAD:./{path.removeprefix(within)}") for path in paths])
        return [Pair(path, old, version_of(now) if path == file else ABSENT) for (path, _), old in found.items()]

    (pair,) = at_head([file])
    gone = [] if pair.old.exists else deleted_files(files.root / within)[:MOST_FILES]
    return next(moves_among([pair, *at_head([within + path for path in gone])]), pair)


def _as_committed(old: list[str], now: list[str], lines: Lines) -> tuple[Lines | None, bool]:
    """Where `lines` of `now` are in `old`, and whether they differ."""
    there: list[int] = []
    for change, first, last, new_first, new_last in SequenceMatcher(None, old, now, False).get_opcodes():
        shared = range(max(new_first + 1, lines.first), min(new_last, lines.last) + 1)
        if shared:
            there += [line + first - new_first for line in shared] if change == "equal" else range(first + 1, last + 1)
    if not there:
        return None, True
    return Lines(there[0], there[-1]), old[there[0] - 1 : there[-1]] != now[lines.first - 1 : lines.last]


def _known(connection: sqlite3.Connection, family: int, hashes: list[str]) -> Iterator[Entry]:
    """As recall has them, so that a commit which the user had Pair forget stays forgotten."""
    return filter(None, (commit_named(connection, family, commit) for commit in hashes))
