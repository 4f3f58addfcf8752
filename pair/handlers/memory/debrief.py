"""From an ending session to its note: the facts first, then the wording, then the row."""

import re

from sqlmodel import col

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import from_editor, on_wire, reply, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.events.knowledge import NoteRewritten
from pair.handlers.commits import survey_of
from pair.handlers.editors import files_of
from pair.handlers.ledger import book
from pair.jobs.debrief import NoteWorded, WordNote
from pair.jobs.survey import Gather, Gathered
from pair.memory.facts import FactSheet
from pair.memory.note import Line, Note
from pair.memory.sheet import fact_sheet
from pair.memory.times import clock, duration
from pair.memory.verdicts import noise_line
from pair.memory.wording import own_note
from pair.models.note import StoredNote, last_note
from pair.models.remark import remarks_of
from pair.models.run import red_checks
from pair.models.session import Session, chain, latest_session
from pair.privacy.cleaning import cleaned, cleaned_line

_DAY_ENDS_AT_HOUR = 15
_CODED_PLACES = 100
_STEP_CHARS = 300
_PLACED = re.compile(r"(.+?),? in (?!/|.*\.\./)(\S+):([1-9][0-9]{0,8})")

routes = Routes()


@routes.on(events.DebriefWanted)
def gather(turn: Turn, event: events.DebriefWanted) -> None:
    session = turn.db.get_one(Session, event.session)
    if session.facts is not None:
        _word(turn, session, event.by_model)
        return
    places = [fact.place for fact in fact_sheet(turn.db, session).facts if fact.place]
    places = places[:_CODED_PLACES] + places[-1:]
    job = Gather(survey_of(turn, session), files_of(turn, event.project), places, event.by_model)
    turn.start(f"debrief:{session.id}", event.project, job)


@routes.on(Gathered)
def establish(turn: Turn, event: Gathered) -> None:
    if session := _lacking_note(turn, event):
        session.facts = fact_sheet(turn.db, session, event.status, event.codes).model_dump(mode="json")
        session.codes = event.codes
        _word(turn, session, event.by_model)


def _word(turn: Turn, session: Session, by_model: bool) -> None:
    sheet, key = FactSheet.model_validate(session.facts), f"debrief:{session.id}"
    if by_model and turn.config.model:
        turn.start(key, session.project_id, WordNote(session.project_id, session.id, turn.config.model, sheet))
    else:
        turn.cancel(key)
        turn.emit(NoteWorded(session.project_id, session.id, own_note(sheet)))


@routes.on(NoteWorded)
def store(turn: Turn, event: NoteWorded) -> None:
    session = _lacking_note(turn, event)
    if session is None or session.facts is None or session.ended_at is None:
        return
    note, place = event.note, event.note.place
    red = red_checks(turn.db, session.id)
    shows_it = next((check for check in red if check.place == place), red[0] if red else None)
    part_of_day = "Day's" if session.ended_at.astimezone().hour >= _DAY_ENDS_AT_HOUR else "Session's"
    seconds = sum(covered.active_seconds for covered in chain(turn.db, session))
    stored = StoredNote(
        project_id=event.project,
        session_id=session.id,
        ended_at=session.ended_at,
        heading=f"{part_of_day} end: {duration(seconds)} in {session.facts['project']}.",
        facts=session.facts,
        file=place and place.file,
        line=place and place.line,
        code=session.codes.get(str(place), ""),
        run_id=shows_it.run_id if shows_it else None,
    )
    _set_words(stored, note)
    turn.db.add(stored)
    noise = noise_line(remarks_of(turn.db, [covered.id for covered in chain(turn.db, session)]), turn.config.auto_tune)
    is_late = session.state == "unnoted"
    if is_late:
        say(turn, event.project, f"The missing note, of the session that ended at {clock(session.ended_at, turn.now)}:")
    stored.debrief_id = say(
        turn,
        event.project,
        "\n".join(filter(None, [stored.heading, stored.text, noise])),
        "debrief",
        "chat" if is_late and not from_editor(turn) else "both",
        session=None if is_late else session.id,
        place=on_wire(turn, event.project, place),
    ).id
    book(turn, event.project, "said", f"the debrief: {stored.heading}", place)
    session.facts, session.codes = None, {}
    turn.emit(events.NoteStored(event.project, session.id))


def _set_words(stored: StoredNote, note: Note) -> None:
    stored.text, stored.step, stored.body = cleaned(str(note)), cleaned(note.first.text), note.model_dump(mode="json")


def _lacking_note(turn: Turn, event: events.InSession) -> Session | None:
    session = turn.db.get(Session, event.session)
    return session if session and session.state in ("ending", "unnoted") else None


@routes.command("debrief", "[facts]", choices=["facts"])
def debrief(turn: Turn, project: int, argument: str) -> None:
    """Write a note that is missing; with `facts`, without the model. Otherwise show the last debrief."""
    if argument.lower() not in ("", "facts"):
        raise PairError("Say /debrief, or /debrief facts to write the note without the model.")
    lacking = col(Session.state).in_(("ending", "unnoted")), col(Session.worked_at).is_not(None)
    if session := latest_session(turn.db, project, *lacking):
        turn.emit(events.DebriefWanted(project, session.id, by_model=not argument))
    elif note := last_note(turn.db, project):
        reply(turn, project, f"{note.heading}\n{note.text}", "debrief", place=on_wire(turn, project, note.place))
    else:
        reply(turn, project, "There is no debrief yet. /end ends the session and writes one.")


@routes.command("first", "STEP")
def first(turn: Turn, project: int, step: str) -> None:
    """Rewrite the first step of the last note."""
    stored, step = last_note(turn.db, project), cleaned_line(step).rstrip(".")
    if stored is None:
        raise PairError("There is no note yet. /end writes one, and /first then rewrites its first step.")
    if not 0 < len(step) <= _STEP_CHARS:
        raise PairError(f"Put the step after the command, in at most {_STEP_CHARS} characters.")
    if named := _PLACED.fullmatch(step):
        step, stored.file, stored.line, stored.code = named[1], named[2], int(named[3]), ""
    note = Note.model_validate(stored.body).model_copy(update={"first": Line(text=step), "place": stored.place})
    _set_words(stored, note)
    # The debrief that a chat still shows is no longer the note.
    stored.debrief_id = None
    turn.emit(NoteRewritten(project, stored.session_id))
    reply(turn, project, stored.text.rpartition("\n")[2])
