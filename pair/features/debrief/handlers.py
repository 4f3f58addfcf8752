"""From an ending session to its note: the facts first, then the wording, then the row."""

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import announce, on_wire, reply, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.checking.handlers import partner_is_trusted
from pair.features.debrief.events import NoteRewritten
from pair.features.debrief.fact_sheet import fact_sheet, has_nothing_new
from pair.features.debrief.jobs import NoteWorded, WordNote
from pair.features.debrief.listing import in_full
from pair.features.debrief.model.gathering import material_of
from pair.features.debrief.own_step import put_first
from pair.features.debrief.storing import heading, store_note, without_other_branches
from pair.features.debrief.wording import own_note, what_happened
from pair.features.editor.actions import files_of
from pair.features.ledger.handlers import to_ledger
from pair.features.remarks.verdicts import noise_line
from pair.features.sessions.commits import survey_of
from pair.features.sessions.jobs import Gather, Gathered
from pair.models.note import StoredNote, last_note, notes_of, with_roles
from pair.models.note_body import Line, Note
from pair.models.remark import remarks_of
from pair.models.run import red_checks
from pair.models.session import Session, covered_ids, latest_session
from pair.models.work import touches_of
from pair.times import clock

_CODED_PLACES = 100
_SOUGHT_PLACES = 10

routes = Routes()


@routes.on(events.DebriefWanted)
def gather(turn: Turn, event: events.DebriefWanted) -> None:
    session = turn.db.get_one(Session, event.session)
    if session.facts is not None:
        _word(turn, session, event.by_model)
        return
    places = [fact.place for fact in fact_sheet(turn.live.features, turn.db, session).facts if fact.place]
    places = places[:_CODED_PLACES] + places[-1:]
    touches = touches_of(turn.db, covered_ids(turn.db, session))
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
    session.facts = sheet = without_other_branches(turn, session, session.branch, session.facts)
    key = f"debrief:{session.id}"
    left = notes_of(turn.db, [session.id])
    last = last_note(turn.db, session.project_id, session.branch)
    turn.cancel(key)
    is_untold = sheet.of("test_red", "command_red", "conflict") and all(one.branch != session.branch for one in left)
    material, trusted = material_of(turn, session), partner_is_trusted(turn)
    model = turn.unasked(turn.config.model) if by_model else None
    may_have_settled_something = model and material.chat and trusted is not False
    if left and not (sheet.standing("done") or is_untold):
        # All the work is in a note that was written when its branch was left.
        _keep(turn, session, last if last in left and last else left[-1], None)
    elif last and has_nothing_new(turn.db, session, sheet) and not may_have_settled_something:
        _keep(turn, session, last, what_happened(sheet))
    elif model:
        turn.start(key, session.project_id, WordNote(session.project_id, session.id, model, trusted, sheet, material))
    else:
        turn.emit(NoteWorded(session.project_id, session.id, own_note(sheet)))


def _keep(turn: Turn, session: Session, last: StoredNote, happened: Line | None) -> None:
    """The last note stands, and is picked up again. `happened` is shown in place of its done lines."""
    if session.first_step:
        put_first(last, session.first_step, {})
        turn.emit(NoteRewritten(session.project_id, last.session_id))
    note = last.body.model_copy(update={"done": (happened,)}) if happened else last.body
    where = f"On {last.branch}:" if last.branch and session.branch not in (None, last.branch) else ""
    _close(turn, session, last, heading(turn, session), where, note)
    last.picked_up_at, last.debrief_id = None, None


def _close(turn: Turn, session: Session, note: StoredNote, title: str, *parts: StoredNote | Note | str | None) -> int:
    """Say the debrief, and under it the notes that the session left on other branches. Returns the message's id."""
    text, roles = with_roles(title, *parts)
    for other in (one for one in notes_of(turn.db, [session.id]) if one is not note):
        text += f"\n\nOn {other.branch}:\n{other.text}"
        roles += ["aside", "aside", *other.body.roles]
        if not (other.leaves_work or other.body.open):
            # A finished branch needs no first step.
            text, roles = text.rpartition("\n")[0], roles[:-1]
    is_late, project = session.state == "unnoted", session.project_id
    if is_late and session.ended_at:
        say(turn, project, f"The missing note, of the session that ended at {clock(session.ended_at, turn.now)}:")
    surface, place = "chat" if is_late else "both", on_wire(turn, project, note.place)
    within = None if is_late else session.id
    message = say(turn, project, text, "debrief", surface, session=within, place=place, roles=roles)
    session.facts, session.codes = None, {}
    turn.emit(events.NoteStored(project, session.id))
    return message.id


@routes.on(NoteWorded)
def store(turn: Turn, event: NoteWorded) -> None:
    session = None if event.stored else _lacking_note(turn, event)
    if session is None or session.facts is None:
        return
    note = event.note or own_note(session.facts)
    last = last_note(turn.db, session.project_id, session.branch)
    is_from_talk = any(line.said for line in (*note.done, *note.open))
    if last and not is_from_talk and has_nothing_new(turn.db, session, session.facts):
        _keep(turn, session, last, what_happened(session.facts))
        return
    stored = store_note(turn, session, session.branch, session.facts, note, session.codes)
    remarks = remarks_of(turn.db, covered_ids(turn.db, session))
    noise = noise_line(remarks, turn.config.auto_tune, turn.live.features.triggers)
    stored.debrief_id = _close(turn, session, stored, stored.heading, stored, noise)
    to_ledger(turn, event.project, "said", f"the debrief: {stored.heading}", stored.place)
    if event.note is None:
        why = f"Pair worded this note itself. {event.reason} /debrief has the model reword it."
        announce(turn, event.project, why, session=session.id)


@routes.on(NoteWorded)
def reword(turn: Turn, event: NoteWorded) -> None:
    """The first step stays, with its place: the user may have said it, or gone there."""
    stored = turn.db.get(StoredNote, event.stored) if event.stored else None
    if stored and event.note:
        stored.set_body(stored.body.model_copy(update={"done": event.note.done, "open": event.note.open}))
        stored.debrief_id = None
        turn.emit(NoteRewritten(event.project, stored.session_id))
    if stored:
        _show(turn, stored)
    if stored and event.note is None:
        reply(turn, event.project, f"The note stays in Pair's words. {event.reason}", "error")


def _show(turn: Turn, note: StoredNote) -> None:
    text, roles = with_roles(note.heading, note)
    reply(turn, note.project_id, text, "debrief", place=on_wire(turn, note.project_id, note.place), roles=roles)


def _lacking_note(turn: Turn, event: events.InSession) -> Session | None:
    session = turn.db.get(Session, event.session)
    return session if session and session.state in ("ending", "unnoted") else None


@routes.command("debrief", "[facts]", choices=["facts"])
def debrief(turn: Turn, project: int, argument: str) -> None:
    """Show the last debrief, reworded by the model if Pair had to word it. With `facts`, do without the model."""
    if argument.lower() not in ("", "facts"):
        raise PairError("Say /debrief, or /debrief facts to do without the model.")
    note = last_note(turn.db, project)
    if session := latest_session(turn.db, project, Session.state == "ending"):
        turn.emit(events.DebriefWanted(project, session.id, by_model=not argument))
    elif note is None:
        reply(turn, project, "There is no debrief yet. /end ends the session and writes one.")
    elif argument or turn.config.model is None or any(line.by_model for line in (*note.body.done, *note.body.open)):
        _show(turn, note)
    else:
        material, trusted = material_of(turn, turn.db.get_one(Session, note.session_id)), partner_is_trusted(turn)
        job = WordNote(project, note.session_id, turn.config.model, trusted, note.facts, material, note.id)
        turn.start(f"debrief:{note.session_id}", project, job)


@routes.command("last", "[all]", choices=["all"])
def last(turn: Turn, project: int, argument: str) -> None:
    """Show the last note; with `all`, also every change and all that is open."""
    if argument.lower() not in ("", "all"):
        raise PairError("Say /last, or /last all to list every change.")
    if (note := last_note(turn.db, project)) is None:
        raise PairError("There is no note yet. /end ends the session and writes one.")
    text, roles = in_full(note) if argument else note.text, note.body.roles
    reply(turn, project, text, "note", place=on_wire(turn, project, note.place), roles=roles)
