"""From an ending session to its note: the facts first, then the wording, then the row."""

import re

from sqlmodel import col

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import from_editor, on_wire, reply, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.debrief.events import NoteRewritten
from pair.features.debrief.fact_sheet import fact_sheet, has_nothing_new
from pair.features.debrief.jobs import NoteWorded, WordNote
from pair.features.debrief.listing import in_full
from pair.features.debrief.wording import own_note, what_happened
from pair.features.editor.actions import files_of
from pair.features.ledger.handlers import to_ledger
from pair.features.remarks.verdicts import noise_line
from pair.features.sessions.commits import survey_of
from pair.features.sessions.jobs import Gather, Gathered
from pair.models.note import StoredNote, last_note
from pair.models.note_body import Line, Note
from pair.models.remark import remarks_of
from pair.models.run import red_checks
from pair.models.session import Session, chain, latest_session
from pair.models.work import touches_of
from pair.privacy.cleaning import cleaned, cleaned_line
from pair.times import clock, duration

_DAY_ENDS_AT_HOUR = 15
_CODED_PLACES = 100
_SOUGHT_PLACES = 10
_STEP_CHARS = 300
_PLACED = re.compile(r"(.+?),? in (?!/|.*\.\./)(\S+):([1-9][0-9]{0,8})")

routes = Routes()


@routes.on(events.DebriefWanted)
def gather(turn: Turn, event: events.DebriefWanted) -> None:
    session = turn.db.get_one(Session, event.session)
    if session.facts is not None:
        _word(turn, session, event.by_model)
        return
    places = [fact.place for fact in fact_sheet(turn.live.features, turn.db, session).facts if fact.place]
    places = places[:_CODED_PLACES] + places[-1:]
    touches = touches_of(turn.db, [covered.id for covered in chain(turn.db, session)])
    followed = {touch.file for touch in touches if touch.edited_at and (touch.unsaved or touch.is_on_disk)}
    red = [check for check in red_checks(turn.db, session.id) if check.code and check.file not in followed]
    unfollowed = {check.place: check.code for check in red[:_SOUGHT_PLACES] if check.place}
    looks = [look for one in turn.live.features if one.before_facts and (look := one.before_facts(turn, session))]
    job = Gather(survey_of(turn, session), files_of(turn, event.project), places, unfollowed, event.by_model, looks)
    turn.start(f"debrief:{session.id}", event.project, job)


@routes.on(Gathered)
def establish(turn: Turn, event: Gathered) -> None:
    if session := _lacking_note(turn, event):
        for check in red_checks(turn.db, session.id):
            check.point_at(check.place and event.moved.get(check.place, check.place))
        session.facts = fact_sheet(turn.live.features, turn.db, session, event.status, event.codes)
        session.codes = session.codes | event.codes
        _word(turn, session, event.by_model)


def _word(turn: Turn, session: Session, by_model: bool) -> None:
    assert session.facts
    sheet, key = session.facts, f"debrief:{session.id}"
    last = last_note(turn.db, session.project_id)
    if last and not _own_step(turn, session) and has_nothing_new(turn.db, session, sheet):
        turn.cancel(key)
        _keep(turn, session, last, what_happened(sheet))
    elif by_model and turn.config.model:
        turn.start(key, session.project_id, WordNote(session.project_id, session.id, turn.config.model, sheet))
    else:
        turn.cancel(key)
        turn.emit(NoteWorded(session.project_id, session.id, own_note(sheet)))


def _keep(turn: Turn, session: Session, last: StoredNote, happened: Line) -> None:
    """The last note stands, and is picked up again."""
    note = last.body.model_copy(update={"done": (happened,)})
    text = f"{_heading(turn, session)}\n{cleaned(str(note))}"
    say(
        turn,
        session.project_id,
        text,
        "debrief",
        "both",
        session=session.id,
        place=on_wire(turn, session.project_id, last.place),
    )
    last.picked_up_at, last.debrief_id = None, None
    session.facts, session.codes = None, {}
    turn.emit(events.NoteStored(session.project_id, session.id))


def _heading(turn: Turn, session: Session) -> str:
    assert session.ended_at
    assert session.facts
    part_of_day = "Day's" if session.ended_at.astimezone().hour >= _DAY_ENDS_AT_HOUR else "Session's"
    seconds = sum(covered.active_seconds for covered in chain(turn.db, session))
    return f"{part_of_day} end: {duration(seconds)} in {session.facts.project}."


def _own_step(turn: Turn, session: Session) -> str:
    return next((one.first_step for one in reversed(chain(turn.db, session)) if one.first_step), "")


@routes.on(NoteWorded)
def store(turn: Turn, event: NoteWorded) -> None:
    session = _lacking_note(turn, event)
    if session is None or session.facts is None or session.ended_at is None:
        return
    note, place = event.note, event.note.place
    red = red_checks(turn.db, session.id)
    shows_it = next((check for check in red if check.place == place), red[0] if red else None)
    stored = StoredNote(
        project_id=event.project,
        session_id=session.id,
        ended_at=session.ended_at,
        heading=_heading(turn, session),
        body=note,
        facts=session.facts,
        file=place and place.file,
        line=place and place.line,
        code=session.codes.get(str(place), ""),
        run_id=shows_it.run_id if shows_it else None,
    )
    _set_words(stored, note)
    if step := _own_step(turn, session):
        _set_step(stored, step)
    turn.db.add(stored)
    remarks = remarks_of(turn.db, [covered.id for covered in chain(turn.db, session)])
    noise = noise_line(remarks, turn.config.auto_tune, turn.live.features.triggers)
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
        place=on_wire(turn, event.project, stored.place),
    ).id
    to_ledger(turn, event.project, "said", f"the debrief: {stored.heading}", stored.place)
    session.facts, session.codes = None, {}
    turn.emit(events.NoteStored(event.project, session.id))


def _set_words(stored: StoredNote, note: Note) -> None:
    stored.text, stored.step, stored.body = cleaned(str(note)), cleaned(note.first.text), note


def _set_step(stored: StoredNote, step: str) -> None:
    if named := _PLACED.fullmatch(step):
        step, stored.file, stored.line, stored.code = named[1], named[2], int(named[3]), ""
    note = stored.body.model_copy(update={"first": Line(text=step), "place": stored.place})
    _set_words(stored, note)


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


@routes.command("last", "[all]", choices=["all"])
def last(turn: Turn, project: int, argument: str) -> None:
    """Show the last note; with `all`, also every change and all that is open."""
    if argument.lower() not in ("", "all"):
        raise PairError("Say /last, or /last all to list every change.")
    if (note := last_note(turn.db, project)) is None:
        raise PairError("There is no note yet. /end ends the session and writes one.")
    reply(turn, project, in_full(note) if argument else note.text, "note", place=on_wire(turn, project, note.place))


@routes.command("first", "STEP")
def first(turn: Turn, project: int, step: str) -> None:
    """Say what comes first in this session's note or, before any work, in the last one."""
    stored, step = last_note(turn.db, project), cleaned_line(step).rstrip(".")
    if not 0 < len(step) <= _STEP_CHARS:
        raise PairError(f"Put the step after the command, in at most {_STEP_CHARS} characters.")
    worked = latest_session(turn.db, project, col(Session.worked_at).is_not(None))
    if worked and worked.state != "noted":
        worked.first_step = step
        reply(turn, project, f"This session's note will end: Tomorrow, first: {step}.")
        return
    if stored is None:
        raise PairError("There is no note yet, and no work in this session that would earn one.")
    _set_step(stored, step)
    if worked and worked.first_step:
        worked.first_step = step
    # The debrief that a chat still shows is no longer the note.
    stored.debrief_id = None
    turn.emit(NoteRewritten(project, stored.session_id))
    reply(turn, project, stored.text.rpartition("\n")[2])
