"""Going away and coming back: where the user was, and the cards for what they left unfinished."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from pair import events
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.events import InProject
from pair.features.alerts.failure_triggers import RedChecks
from pair.features.editor.actions import files_of
from pair.features.pickup.triggers import UNFINISHED_WORK, FirstStep
from pair.features.remarks.events import Offered
from pair.features.sessions.events import Rested, Woke
from pair.jobs.call import Call
from pair.models.note import last_note
from pair.models.run import red_checks
from pair.models.session import Session, chain
from pair.models.trail import AWAY, Trail, trails_of
from pair.models.work import Touch, touches_of
from pair.privacy.private import is_private
from pair.times import clock
from pair.workspace.files import Files

_EDITS = 5
_LINES_AN_EDIT = 4
_RED = 20

routes = Routes()


@dataclass(frozen=True)
class TrailRead(InProject):
    trail: int
    codes: list[list[str]]


def read_trail(project: int, trail: int, files: Files, spans: list[tuple[str, int, int]]) -> TrailRead:
    """Read the code of the user's last edits. Each span is a file, a first line and a number of lines."""
    texts = {file: files.lines(file) or [] for file in {file for file, _, count in spans if count}}
    codes = [texts.get(file, [])[first - 1 : first - 1 + count] for file, first, count in spans]
    return TrailRead(project, trail, codes)


class _Edit(NamedTuple):
    """Changed lines that adjoin."""

    timestamp: float
    number: int
    file: str
    first: int
    lines: int


def _edits_in(touch: Touch) -> list[_Edit]:
    edits: list[_Edit] = []
    for line, number, timestamp in sorted(touch.changed_lines()):
        if edits and (last := edits[-1]).first + last.lines == line and last.lines < _LINES_AN_EDIT:
            edits[-1] = _Edit(*max(last[:2], (timestamp, number)), touch.file, last.first, last.lines + 1)
        else:
            edits.append(_Edit(timestamp, number, touch.file, line, 1))
    return edits


@routes.on(Rested, events.SessionEnding)
def keep_trail(turn: Turn, event: events.InSession) -> None:
    session, trails = turn.db.get_one(Session, event.session), trails_of(turn.db, event.project)
    if session.worked_at is None or (trails and trails[0].left_at == session.active_at):
        return
    # An earlier session's lines have not followed this one's edits, so only a file's latest touch is of use.
    touches = {touch.file: touch for touch in touches_of(turn.db, [one.id for one in chain(turn.db, session)])[::-1]}
    readable = [touch for touch in touches.values() if not is_private(touch.file, turn.config.private)]
    edits = sorted(edit for touch in readable for edit in _edits_in(touch))[-_EDITS:]
    red = [check.name for check in red_checks(turn.db, session.id)][:_RED]
    if not edits and not red:
        return
    for earlier in trails:
        if earlier.back_at is None or not earlier.is_shown(turn.now):
            turn.db.delete(earlier)
    places: list[tuple[str, int, str, list[str]]] = [
        (edit.file, edit.first, datetime.fromtimestamp(edit.timestamp, UTC).isoformat(), []) for edit in edits
    ]
    trail = Trail(project_id=event.project, session_id=session.id, left_at=session.active_at, edits=places, red=red)
    turn.db.add(trail)
    turn.db.flush()
    files = files_of(turn, event.project)
    # The disk does not have an edit that was never saved, and its lines there are other code.
    lost = {
        touch.file for touch in readable if not (touch.is_on_disk or (touch.unsaved and touch.file in files.buffers))
    }
    spans = [(edit.file, edit.first, 0 if edit.file in lost else edit.lines) for edit in edits]
    job = Call(partial(read_trail, event.project, trail.id, files, spans), "session")
    turn.start(f"trail:{event.project}", event.project, job)


@routes.on(TrailRead)
def fill_in_code(turn: Turn, event: TrailRead) -> None:
    if (trail := turn.db.get(Trail, event.trail)) and len(trail.edits) == len(event.codes):
        trail.edits = [(*edit[:3], code) for edit, code in zip(trail.edits, event.codes, strict=True)]
        turn.emit_last(events.Changed(event.project))


@routes.on(Woke)
def note_return(turn: Turn, event: Woke) -> None:
    for trail in trails_of(turn.db, event.project)[:1]:
        if trail.back_at is None:
            trail.back_at = turn.now
            if turn.now - trail.left_at >= AWAY and trail.session_id == event.session:
                offer_red(turn, event)


@routes.on(events.Greeting)
def offer_red(turn: Turn, event: events.InSession) -> None:
    for check in red_checks(turn.db, event.session)[:1]:
        evidence = f"Red since {clock(check.result_at, turn.clock)}{f': {check.message}' if check.message else ''}"
        turn.emit(
            Offered(
                event.project,
                event.session,
                UNFINISHED_WORK,
                RedChecks(checks=[check.id]),
                key=f"unfinished:{check.id}",
                words=f"{check.name} is still red.",
                evidence=evidence,
                place=check.place,
                card_text=f"Find what broke {check.name}",
                action=f"investigate #{check.id}",
            )
        )


@routes.on(events.Greeting)
def offer_first_step(turn: Turn, event: events.Greeting) -> None:
    if (note := last_note(turn.db, event.project)) and note.place:
        turn.emit(
            Offered(
                event.project,
                event.session,
                UNFINISHED_WORK,
                FirstStep(note=(note.id, note.step)),
                key=f"note:{note.id}",
                words=f"First: {note.step}",
                evidence=f"From the note of {clock(note.ended_at, turn.clock)}",
                place=note.place,
                action="jump first",
            )
        )
