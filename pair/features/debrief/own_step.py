"""The first step as the user said it, with `/first` or `/end STEP`, and the place where it is to be done."""

import re
from collections.abc import Mapping

from sqlmodel import col

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.debrief.events import NoteRewritten
from pair.features.sessions.events import StepGiven
from pair.models.facts import FactSheet
from pair.models.note import StoredNote, last_note
from pair.models.note_body import Line
from pair.models.session import Session, latest_session, live_session
from pair.place import Place
from pair.privacy.cleaning import cleaned_line

_STEP_CHARS = 300
_PLACED = re.compile(r"(.+?),? in (?!/|.*\.\./)(\S+):([1-9][0-9]{0,8})")

routes = Routes()


def put_first(stored: StoredNote, step: str, codes: Mapping[str, str]) -> None:
    """The place is the one that the step gives, or that of something it names, or else the note's own."""
    if given := _PLACED.fullmatch(step):
        step, stored.file, stored.line, stored.code = given[1], given[2], int(given[3]), ""
    elif (place := _named_in(step, stored.facts)) and place != stored.place:
        stored.file, stored.line, stored.code = place.file, place.line, codes.get(str(place), "")
    stored.set_body(stored.body.model_copy(update={"first": Line(text=step, by_user=True), "place": stored.place}))


def _named_in(step: str, sheet: FactSheet) -> Place | None:
    """A test or a definition goes before a file, and what is open before what is done."""
    words = set(re.findall(r"\w+", step.casefold()))
    facts = [*sheet.standing("open"), *sheet.of("last_edit", "change", "changed")]
    placed = [(fact.subject.casefold(), fact.place) for fact in facts if fact.place]
    by_name = (
        place
        for subject, place in placed
        if subject != place.file.casefold() and subject.removesuffix("()").rpartition(".")[2] in words
    )
    by_file = (place for _, place in placed if place.file.rpartition("/")[2].casefold() in step.casefold())
    return next(by_name, None) or next(by_file, None)


@routes.command("first", "STEP")
def first(turn: Turn, project: int, step: str) -> None:
    """Say what comes first in this session's note or, before any work, in the last one."""
    turn.emit(StepGiven(project, step))


@routes.on(StepGiven)
def keep_step(turn: Turn, event: StepGiven) -> None:
    project, step = event.project, cleaned_line(event.text).rstrip(".")
    if not 0 < len(step) <= _STEP_CHARS:
        raise PairError(f"Put the step after the command, in at most {_STEP_CHARS} characters.")
    stored, session = last_note(turn.db, project), live_session(turn.db, project)
    worked = latest_session(turn.db, project, col(Session.worked_at).is_not(None))
    if worked and worked.state != "noted":
        session = worked
    elif stored:
        put_first(stored, step, {})
        # The debrief that a chat still shows is no longer the note.
        stored.debrief_id, stored.picked_up_at = None, None
        turn.emit(NoteRewritten(project, stored.session_id))
        reply(turn, project, stored.body.last_line)
        return
    elif session:
        # With no note to hold it, the step earns one.
        turn.emit(events.Work(project))
    else:
        raise PairError("There is no note yet, and no session that would earn one.")
    session.first_step = step
    if not event.is_ending:
        reply(turn, project, f"This session's note will end: Tomorrow, first: {step}.")
