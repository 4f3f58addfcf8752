"""Marking generated lines as not the user's yet, until they edit them, delete them or run `/own`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import reply, root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.editor.actions import files_of, lines_in_editor
from pair.features.suggestions.events import AboutSuggestion, ChangeMade, SuggestionMoved, SuggestionTaken
from pair.features.suggestions.jobs import FileKept
from pair.features.suggestions.marks_on_disk import FileRenamed, MarksReread, find_former_name, reread_marks
from pair.features.suggestions.withheld_secrets import change_of
from pair.jobs.call import Call
from pair.models.agent_turn import AgentTurn
from pair.models.suggestion import SHAPES, Ownership, Suggestion, ownerships_in, ownerships_of
from pair.models.work import touch_of
from pair.phrasing import counted
from pair.privacy.cleaning import cleaned
from pair.readers.programs import is_trivial
from pair.workspace import marks
from pair.workspace.change import Change
from pair.workspace.files import Files
from pair.workspace.marks import Mark

routes = Routes()


class _EditFollowed(AboutSuggestion):
    """Emitted last: the file's other marks have followed a piece's edit, so `then` may change the piece's own."""

    then: Callable[[Turn, Suggestion], None]


class _BehindDisk(set[str]):
    """The files that an agent wrote while their buffers had unsaved edits. Their marks go by the text on disk."""


def _marked_text(turn: Turn, project: int, file: str) -> list[str] | None:
    """The buffer's lines, if the marks go by them."""
    return None if file in turn.live.project_state(project, _BehindDisk) else lines_in_editor(turn, project, file)


def marked_files(turn: Turn, project: int) -> Files:
    """The project's files, in the texts that their marks go by."""
    files, behind = files_of(turn, project), turn.live.project_state(project, _BehindDisk)
    return replace(files, buffers={file: lines for file, lines in files.buffers.items() if file not in behind})


@routes.on(_EditFollowed)
def update_marks(turn: Turn, event: _EditFollowed) -> None:
    if piece := turn.db.get(Suggestion, event.suggestion):
        event.then(turn, piece)
        _draw(turn, event.project, piece.file)


def _marks_in(turn: Turn, project: int, file: str) -> list[Mark]:
    return [mark for row in ownerships_of(turn.db, project, file) for mark in row.all_marks()]


def _store(turn: Turn, project: int, file: str, changed: Sequence[Mark | None]) -> None:
    """`changed` has one entry for each of `_marks_in`."""
    start = 0
    for row in ownerships_of(turn.db, project, file):
        own, start = changed[start : start + len(row.marks)], start + len(row.marks)
        if own != row.marks:
            row.marks = [mark for mark in own if mark]
            if row.author:
                turn.emit_last(events.Changed(project))
    _draw(turn, project, file)


def _draw(turn: Turn, project: int, file: str) -> None:
    state = turn.live.projects.get(project)
    if state and file in state.buffers and (editor := turn.live.clients.get(state.buffers[file].client)):
        shown = _marks_in(turn, project, file)
        if _marked_text(turn, project, file) is None:
            shown = [mark for mark in marks.after_reload(shown, state.buffers[file].lines) if mark.length]
        lines = marks.spans(shown)
        turn.send(editor, "marks", file=str(root_of(turn, project) / file), lines=lines)


@routes.on(events.BufferChanged)
def follow_edit(turn: Turn, event: events.BufferChanged) -> None:
    lines = _marked_text(turn, event.project, event.file)
    # Without the text, the marks are found again when it comes.
    if lines is not None and (before := _marks_in(turn, event.project, event.file)):
        hunks = [(hunk.first, hunk.removed, hunk.added) for hunk in event.hunks]
        by_user = isinstance(event, events.Edited)
        if isinstance(event, ChangeMade):
            # What a new piece replaces is gone, and its own lines get marks of their own.
            hunks = [step for first, removed, added in hunks for step in ((first, removed, 0), (first, 0, added))]
        _store(turn, event.project, event.file, marks.after_edit(before, hunks, lines, by_user))


@routes.on(events.BufferRead, events.Saved)
def follow_reload(turn: Turn, event: events.BufferRead | events.Saved) -> None:
    behind, lines = turn.live.project_state(event.project, _BehindDisk), None
    if isinstance(event, events.BufferRead):
        lines = event.lines
    elif event.file in behind:
        lines = lines_in_editor(turn, event.project, event.file)
    behind.discard(event.file)
    if lines is not None and (before := _marks_in(turn, event.project, event.file)):
        _store(turn, event.project, event.file, marks.after_reload(before, lines))


def mark_written(
    turn: Turn, work: AgentTurn, file: str, lines: list[str], written: list[Mark], removed: list[Mark]
) -> None:
    """An agent has left `lines` in a file on disk, and wrote those of `written`. An editor may have an older text."""
    project, start = work.project_id, 0
    taken, known_gone, before = {mark.first for mark in written}, set(removed), _marks_in(turn, project, file)
    # A line that was taken out would be found again in its like, which may be the user's.
    found = [
        new._replace(gone=True) if new.first in taken or old in known_gone else new
        for old, new in zip(before, marks.after_reload(before, lines), strict=True)
    ]
    rows = ownerships_of(turn.db, project, file)
    for row in rows:
        own, start = found[start : start + len(row.marks)], start + len(row.marks)
        # What an agent has written over does not come back.
        row.marks = [mark for mark in own if not (mark.gone and row.author)]
    if written:
        blank = Ownership(project_id=project, file=file, author=work.agent, turn_id=work.id, taken=0, marks=[])
        row = next((row for row in rows if row.turn_id == work.id), blank)
        row.taken, row.marks = row.taken + len(written), sorted([*row.all_marks(), *written])
        turn.db.add(row)
        turn.db.flush()
    in_editor, touch = lines_in_editor(turn, project, file), touch_of(turn.db, work.session_id, file)
    if in_editor is not None and (in_editor == lines or (touch and touch.unsaved)):
        # No reload will come.
        behind = turn.live.project_state(project, _BehindDisk)
        (behind.discard if in_editor == lines else behind.add)(file)
        _draw(turn, project, file)


def marks_of_closed_files(turn: Turn, project: int) -> dict[str, list[Mark]]:
    files = {row.file for row in ownerships_in(turn.db, project) if _marked_text(turn, project, row.file) is None}
    return {file: _marks_in(turn, project, file) for file in sorted(files)}


@routes.on(events.Committed, events.SessionEnding, events.Greeting, events.BranchSwitched, events.RunStored)
def reread_closed_files(turn: Turn, event: events.InSession) -> None:
    project = event.project
    if isinstance(event, events.RunStored) and (event.ran.reading.kind != "other" or is_trivial(event.ran.command)):
        return
    if marked := marks_of_closed_files(turn, project):
        job = Call(partial(reread_marks, project, marked_files(turn, project), marked), "change")
        turn.start(f"reread:{project}", project, job)


@routes.on(MarksReread)
def follow_disk(turn: Turn, event: MarksReread) -> None:
    for file, (before, after) in event.found.items():
        if _marked_text(turn, event.project, file) is None and _marks_in(turn, event.project, file) == before:
            _store(turn, event.project, file, after)


@routes.on(events.BufferRead, events.Saved)
def seek_rename(turn: Turn, event: events.BufferRead | events.Saved) -> None:
    """Check whether this is a marked file under a new name. After `:saveas` the old may go later, so each save does."""
    project, lines = event.project, lines_in_editor(turn, event.project, event.file)
    files = list(dict.fromkeys(row.file for row in ownerships_in(turn.db, project) if row.marks))
    if lines and files and event.file not in files:
        marked = {file: _marks_in(turn, project, file) for file in files}
        job = Call(partial(find_former_name, project, root_of(turn, project), event.file, lines, marked), "change")
        turn.start(f"rename:{project}:{event.file}", project, job)


@routes.on(FileRenamed)
def follow_rename(turn: Turn, event: FileRenamed) -> None:
    if (lines := lines_in_editor(turn, event.project, event.file)) is not None:
        for row in ownerships_of(turn.db, event.project, event.former):
            row.file = event.file
        _store(turn, event.project, event.file, marks.after_reload(_marks_in(turn, event.project, event.file), lines))
        _draw(turn, event.project, event.former)


@routes.on(SuggestionTaken)
def note_taken(turn: Turn, event: SuggestionTaken) -> None:
    piece = turn.db.get_one(Suggestion, event.suggestion)
    if piece.origin == "drive" or (piece.origin in SHAPES and piece.task_id is not None):
        turn.emit_last(_EditFollowed(event.project, piece.id, _mark_taken))


def _mark_taken(turn: Turn, piece: Suggestion) -> None:
    fresh = _marks_for(change_of(turn, piece))
    row = Ownership(project_id=piece.project_id, file=piece.file, taken=len(fresh), marks=fresh)
    row.task_id, row.edit_id = _writer_of(piece)
    turn.db.add(row)


def _writer_of(piece: Suggestion) -> tuple[int | None, int | None]:
    """The `task_id` and the `edit_id` of the piece's ownership."""
    return (None, piece.id) if piece.origin == "drive" else (piece.task_id, None)


def _marks_for(change: Change) -> list[Mark]:
    return [Mark.of(change.first + index, change.new[index]) for _, run in change.hunks() for index in run]


@routes.on(FileKept)
def note_typed(turn: Turn, event: FileKept) -> None:
    if event.typed:
        turn.emit_last(_EditFollowed(event.project, event.suggestion, partial(_unmark_typed, event.typed)))


def _unmark_typed(lines: frozenset[int], turn: Turn, piece: Suggestion) -> None:
    """What the user wrote in a proposed file before keeping it is theirs from the start."""
    for row in _rows_of(turn, piece):
        row.marks = [mark for mark in row.all_marks() if mark.first not in lines]


def _rows_of(turn: Turn, piece: Suggestion) -> list[Ownership]:
    rows = ownerships_of(turn.db, piece.project_id, piece.file)
    return [row for row in rows if (row.task_id, row.edit_id) == _writer_of(piece)]


@routes.on(SuggestionMoved)
def follow_undo(turn: Turn, event: SuggestionMoved) -> None:
    """The lines that an undo brings back must not pass for the user's rewriting of the generated ones."""
    piece = turn.db.get_one(Suggestion, event.suggestion)
    if piece.state == "undone":
        for row in _rows_of(turn, piece):
            row.marks = [mark._replace(gone=True) for mark in row.all_marks()]
    elif piece.state == "accepted" and _rows_of(turn, piece):
        turn.emit_last(_EditFollowed(event.project, piece.id, _mark_redone))


def _mark_redone(turn: Turn, piece: Suggestion) -> None:
    """A redo puts the piece back at a known place, so even lines too short to be searched for are marked again."""
    for row in _rows_of(turn, piece):
        row.marks = marks.brought_back(row.all_marks(), _marks_for(change_of(turn, piece)))


@routes.command("own", "[FILE|all]", choices=["all"])
def own(turn: Turn, project: int, name: str) -> None:
    """Say that you have read a file's generated lines, and make them yours. In Neovim it also takes a range."""
    if name == "all" and not _marks_in(turn, project, name):
        files = list(dict.fromkeys(row.file for row in ownerships_in(turn.db, project)))
        if not (count := sum(_own(turn, project, file, None) for file in files)):
            raise PairError("No line is marked as generated.")
        reply(turn, project, f"{counted(count, 'line')} {'is' if count == 1 else 'are'} yours now.")
        return
    editor, pointing = turn.live.editor(project), turn.client.pointing if turn.client else None
    file = name.removeprefix("./") or (pointing and pointing.file) or (editor and editor.cursor and editor.cursor[0])
    if not file:
        raise PairError("Own which file? Name it, or run :Pair own in its buffer.")
    span = pointing.lines if pointing and not name else None
    if not (count := _own(turn, project, file, span)):
        raise PairError(f"No line {'in that range' if span else f'of {cleaned(file)[:200]}'} is marked as generated.")
    reply(turn, project, f"{counted(count, 'line')} of {file} {'is' if count == 1 else 'are'} yours now.")


def _own(turn: Turn, project: int, file: str, span: tuple[int, int] | None) -> int:
    before = _marks_in(turn, project, file)
    after = [mark if mark.gone or (span and (mark.last < span[0] or mark.first > span[1])) else None for mark in before]
    _store(turn, project, file, after)
    return after.count(None)
