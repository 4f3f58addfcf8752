"""`/history`: the story of the function or the lines under the cursor."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from difflib import SequenceMatcher
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from pair import events, syntax
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.changes.comparing import safe_name
from pair.features.changes.versions import in_git
from pair.features.editor.actions import editor_for, files_of
from pair.features.hindsight.mentions import Subject, mentions, told
from pair.features.recall.handlers import archive_of, note_shown
from pair.features.recall.jobs import Archive, SearchFailed
from pair.git.runner import GitError, git_blocking
from pair.jobs.call import Call
from pair.models import database
from pair.models.code_change import spelled
from pair.models.entry import Entry, connection_of
from pair.models.knowledge import family_of
from pair.models.thought import Thought, last_thoughts
from pair.phrasing import counted
from pair.processes.child import ChildFailedError, in_child
from pair.search.commit_search import commit_named
from pair.search.store import rows_with_ids
from pair.workspace.files import Files, split

_FOLLOWED, _COMMITS, _OTHERS = 100, 6, 12

routes = Routes()


class _Lines(NamedTuple):
    first: int
    last: int


class Told(events.InProject):
    file: str
    lines: _Lines
    heading: str
    # Each with its time and the id of its entry.
    items: list[tuple[datetime, str, str]]
    remarks: list[str]


@routes.command("history")
def history(turn: Turn, project: int, argument: str) -> None:
    """List the commits, sessions, notes and decisions of the function under the cursor, or of the selected lines."""
    editor = editor_for(turn, project)
    selection = editor.pointing.lines if editor is turn.client else None
    file, line = editor.cursor or (None, 1)
    file = editor.pointing.file if selection else file
    if file is None:
        raise PairError("The cursor is in no file of this project that Pair may read.")
    tell = partial(
        _tell,
        archive_of(turn, project),
        files_of(turn, project),
        file,
        _Lines(*selection or (line, line)),
        bool(selection),
    )
    turn.start(f"story:{editor.id}", project, Call(tell, "card", partial(SearchFailed, project)))


def _tell(archive: Archive, files: Files, file: str, lines: _Lines, is_selected: bool) -> Told:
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
        others = mentions(connection, archive.family, subject, hashes)[:_OTHERS]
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


def _definition(file: str, text: str, line: int) -> tuple[syntax.Name | None, _Lines]:
    around = [span for span in syntax.definition_spans(file, text) if span[0] <= line <= span[1]]
    return syntax.definition_at(file, text, line), _Lines(*max(around, default=(line, line)))


def _commits(files: Files, file: str, now: list[str], lines: _Lines) -> tuple[list[str], list[str]]:
    """The commits that changed those lines, newest first, and what else git has to say."""
    nested = (folder for folder in PurePosixPath(file).parents[:-1] if (files.root / folder / ".git").exists())
    within = next((f"{folder}/" for folder in nested), "")
    try:
        text = in_git(files, [within], [(file, f"HEAD:./{file.removeprefix(within)}")]).popitem()[1].text
        old, is_changed = in_child(partial(_as_committed, split(text or ""), now, lines))
        if old is None:
            return [], ["It has not been committed yet."]
        span = f"-L{old.first},{old.last}:{file.removeprefix(within)}"
        found = git_blocking(
            files.root / within, "log", f"-n{_FOLLOWED}", "--no-textconv", "--no-ext-diff", "-s", "--format=%H", span
        )
    except (GitError, ChildFailedError) as error:
        return [], [f"No commits: {error}"]
    return found.split(), ["It has changes that are not committed."] * is_changed


def _as_committed(old: list[str], now: list[str], lines: _Lines) -> tuple[_Lines | None, bool]:
    """Where `lines` of `now` are in `old`, and whether they differ."""
    there: list[int] = []
    for change, first, last, new_first, new_last in SequenceMatcher(None, old, now, False).get_opcodes():
        shared = range(max(new_first + 1, lines.first), min(new_last, lines.last) + 1)
        if shared:
            there += [line + first - new_first for line in shared] if change == "equal" else range(first + 1, last + 1)
    if not there:
        return None, True
    return _Lines(there[0], there[-1]), old[there[0] - 1 : there[-1]] != now[lines.first - 1 : lines.last]


def _known(connection: sqlite3.Connection, family: int, hashes: list[str]) -> Iterator[Entry]:
    """As recall has them, so that a commit which the user had Pair forget stays forgotten."""
    return filter(None, (commit_named(connection, family, commit) for commit in hashes))


@routes.on(Told)
def show(turn: Turn, event: Told) -> None:
    connection, family = connection_of(turn.db), family_of(turn.db, event.project)
    stored = rows_with_ids(connection, family, [entry for *_, entry in event.items])
    # One may have been forgotten meanwhile.
    items = [item for item in event.items if item[2] in stored or commit_named(connection, family, item[2])]
    there = Thought.file == event.file, Thought.line >= event.lines.first, Thought.line <= event.lines.last
    notes = [(note.at, f"your note: {note.text}") for note in last_thoughts(turn.db, event.project, _OTHERS, *there)]
    dated = {words: at for at, words in sorted([*((at, words) for at, words, _ in items), *notes])}
    lines = [
        f"{at.astimezone():%Y-%m-%d}  {words}".replace("\n", "\n" + " " * 12) for words, at in reversed(dated.items())
    ]
    text = "\n".join([f"History of {event.heading}", *(lines or ["Nothing is on record."]), *event.remarks])
    note_shown(turn, reply(turn, event.project, text, "card"), [entry for *_, entry in items])
