"""Stores each suggestion, and follows its lines in the editor until it is taken, declined, undone or out of date."""

from dataclasses import replace

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import announce
from pair.engine.turn import Turn
from pair.features.editor.actions import lines_in_editor
from pair.features.ledger.handlers import to_ledger
from pair.features.suggestions.events import (
    ChangeMade,
    ChangeRefused,
    Suggested,
    SuggestionDeclined,
    SuggestionMoved,
    SuggestionTaken,
)
from pair.features.suggestions.jobs import FileKept, PiecesUndone
from pair.features.suggestions.objections import objection
from pair.features.suggestions.withheld_secrets import change_of, store_lines
from pair.machines.suggestion import SUGGESTION
from pair.models.remark import Remark
from pair.models.session import latest_session, live_session
from pair.models.suggestion import TAKEN, Suggestion, followed_suggestions, suggestion_in
from pair.phrasing import sentence
from pair.privacy.cleaning import cleaned_line

_TITLE_CHARS = 100

routes = Routes()


@SUGGESTION.action
def record(suggestion: Suggestion, turn: Turn) -> None:
    project = suggestion.project_id
    to_ledger(turn, project, "suggest", f"{suggestion.state}: {suggestion.title}", suggestion.change.place)
    turn.emit(SuggestionMoved(project, suggestion.id))


@SUGGESTION.action
def take(suggestion: Suggestion, turn: Turn) -> None:
    suggestion.taken_at = turn.now
    if suggestion.origin != "drive":
        # The choice is the user's work. The edit itself is not.
        turn.emit(events.Work(suggestion.project_id))
    turn.emit(SuggestionTaken(suggestion.project_id, suggestion.id))
    _rate(suggestion, turn, "useful")
    record(suggestion, turn)


@SUGGESTION.action
def decline(suggestion: Suggestion, turn: Turn) -> None:
    _rate(suggestion, turn, "noise")
    record(suggestion, turn)


@SUGGESTION.action
def pass_over(suggestion: Suggestion, turn: Turn) -> None:
    if remark := _remark_of(suggestion, turn):
        # From now on an edit at its place proves nothing.
        remark.user_was_there = True
    record(suggestion, turn)


def _remark_of(suggestion: Suggestion, turn: Turn) -> Remark | None:
    return turn.db.get(Remark, suggestion.remark_id) if suggestion.remark_id else None


def _rate(suggestion: Suggestion, turn: Turn, verdict: str) -> None:
    if remark := _remark_of(suggestion, turn):
        turn.emit(events.Rated(suggestion.project_id, remark.id, verdict))


@routes.on(Suggested)
def offer(turn: Turn, event: Suggested) -> None:
    session, change = latest_session(turn.db, event.project), event.change
    title = cleaned_line(event.title)[:_TITLE_CHARS] or "a change"
    if session is None:
        return
    if reason := objection(turn, event):
        to_ledger(turn, event.project, "quiet", f"a suggestion, {title}: {reason}", change.place)
        if event.origin != "remark":
            announce(turn, event.project, f"Not suggested: {sentence(title)} {reason}")
        return
    remark = turn.db.get(Remark, event.remark) if event.remark else None
    suggestion = Suggestion(
        project_id=event.project,
        session_id=session.id,
        origin=event.origin,
        title=title,
        file=change.file,
        first=change.first,
        old=change.old,
        new=[],
        remark_id=event.remark,
        trigger=remark.trigger if remark else None,
        task_id=event.task,
        offered_at=turn.now,
        tried=cleaned_line(event.tried),
    )
    # Its lines are withheld under its id, which it has only now.
    store_lines(turn, SUGGESTION.create(turn, suggestion), change.new)
    record(suggestion, turn)
    if (lines := lines_in_editor(turn, event.project, change.file)) is not None:
        _compare(turn, suggestion, lines, edited=False)


@routes.on(ChangeMade)
def note_applied(turn: Turn, event: ChangeMade) -> None:
    if suggestion := suggestion_in(turn.db, event.project, event.suggestion):
        SUGGESTION.fire(turn, suggestion, "take")


@routes.on(FileKept)
def note_written(turn: Turn, event: FileKept) -> None:
    if (suggestion := suggestion_in(turn.db, event.project, event.suggestion)) and suggestion.taken_at is None:
        store_lines(turn, suggestion, event.lines)
        suggestion.saved_at, suggestion.folders_made = turn.now, event.folders_made
        SUGGESTION.fire(turn, suggestion, "take")


@routes.on(ChangeRefused)
def note_refused(turn: Turn, event: ChangeRefused) -> None:
    trigger = {"changed": "outdate", "interrupted": "dismiss"}.get(event.reason)
    if trigger and (suggestion := suggestion_in(turn.db, event.project, event.suggestion)):
        SUGGESTION.fire(turn, suggestion, trigger)


@routes.on(PiecesUndone)
def note_undone(turn: Turn, event: PiecesUndone) -> None:
    for number in [*event.on_disk, *(event.in_editor if turn.live.editor(event.project) else ())]:
        if suggestion := suggestion_in(turn.db, event.project, number):
            SUGGESTION.fire(turn, suggestion, "undo")


@routes.on(SuggestionDeclined)
def note_declined(turn: Turn, event: SuggestionDeclined) -> None:
    SUGGESTION.fire(turn, turn.db.get_one(Suggestion, event.suggestion), "dismiss")


@routes.on(SuggestionTaken)
def land(turn: Turn, event: SuggestionTaken) -> None:
    if session := live_session(turn.db, event.project):
        turn.db.get_one(Suggestion, event.suggestion).session_id = session.id
        turn.emit_last(events.Landed(event.project, session.id))


def _in_file(turn: Turn, project: int, file: str) -> list[Suggestion]:
    return [suggestion for suggestion in followed_suggestions(turn.db, project) if suggestion.file == file]


@routes.on(events.BufferChanged)
def follow_edit(turn: Turn, event: events.BufferChanged) -> None:
    lines = lines_in_editor(turn, event.project, event.file)
    for suggestion in _in_file(turn, event.project, event.file):
        if isinstance(event, ChangeMade) and event.suggestion == suggestion.id:
            continue
        count = len(suggestion.new if suggestion.state in TAKEN else suggestion.old)
        first, touched = suggestion.first, False
        for hunk in event.hunks:
            touched |= first < hunk.first + hunk.removed and hunk.first < first + count
            first = hunk.follow(first)
        edited = touched and isinstance(event, events.Edited)
        # The old lines may still stand beside those that were added, but an edit that removes none is no undo.
        has_grown = suggestion.state in TAKEN and len(suggestion.new) > len(suggestion.old)
        is_no_undo = edited and has_grown and all(hunk.added >= hunk.removed for hunk in event.hunks)
        if lines is not None:
            _compare(turn, suggestion, lines, edited, first, is_no_undo)


@routes.on(events.BufferRead)
def follow_reload(turn: Turn, event: events.BufferRead) -> None:
    if event.lines is not None:
        for suggestion in _in_file(turn, event.project, event.file):
            _compare(turn, suggestion, event.lines, edited=False)


def _compare(
    turn: Turn,
    suggestion: Suggestion,
    lines: list[str],
    edited: bool,
    first: int | None = None,
    is_no_undo: bool = False,
) -> None:
    """Find its lines in the buffer, as they were before it or after. `edited` says that the user has touched them."""
    if suggestion.is_whole_file and suggestion.state == "offered":
        # A whole file is checked when it is written.
        return
    change = replace(change_of(turn, suggestion), first=first or suggestion.first)
    sides = [] if is_no_undo else [("undo", change)]
    if suggestion.state != "offered":
        sides.append(("redo", change.reversed()))
    # One side may be part of the other, so the longer goes first.
    for trigger, side in sorted(sides, key=lambda one: -len(one[1].old)):
        if side.old and (found := side.located_in(lines)):
            if found.first != suggestion.first:
                suggestion.first = found.first
                turn.emit_last(events.Changed(suggestion.project_id))
            SUGGESTION.fire(turn, suggestion, trigger)
            return
    suggestion.first = change.first
    SUGGESTION.fire(turn, suggestion, "edit_there" if edited else "outdate")


@routes.on(events.Saved)
def note_save(turn: Turn, event: events.Saved) -> None:
    for suggestion in _in_file(turn, event.project, event.file):
        suggestion.saved_at = turn.now if suggestion.state in TAKEN else None


@routes.on(events.SessionEnding)
def settle_all(turn: Turn, event: events.SessionEnding) -> None:
    for suggestion in followed_suggestions(turn.db, event.project):
        if suggestion.state != "offered":
            SUGGESTION.fire(turn, suggestion, "settle")
            suggestion.closed_at = turn.now
