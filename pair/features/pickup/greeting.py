"""How a session opens in the chat, and what a branch that is switched to says: its last note."""

from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, root_of, say
from pair.engine.turn import Turn
from pair.features.pickup.reading import read_since
from pair.features.pickup.resume import offer, take_up_on_switch
from pair.git import history
from pair.jobs.call import Call
from pair.models.note import StoredNote, has_notes_on_several_branches, last_note, note_on, with_roles
from pair.models.session import Session, is_ending, live_session
from pair.phrasing import clipped
from pair.privacy.cleaning import cleaned

_STILL_FRESH = timedelta(minutes=30)
_GOAL_CHARS = 80

routes = Routes()


class BranchRead(events.InSession):
    branch: str | None


async def read_branch(project: int, session: int, root: Path) -> BranchRead:
    return BranchRead(project, session, await history.branch(root))


def last_time(note: StoredNote, now: datetime) -> str:
    """`Last time: Friday · cap the retries · on fix/retries`."""
    then = note.ended_at.astimezone()
    days = (now.astimezone().date() - then.date()).days
    day = {0: "today", 1: "yesterday"}.get(days, f"{then:%A}" if 0 < days < 7 else f"{then:%A} {then.day} {then:%B}")
    parts = day, note.goal and clipped(note.goal, _GOAL_CHARS), note.branch and f"on {note.branch}"
    return f"Last time: {' · '.join(filter(None, parts))}"


@routes.on(events.SessionStarted, events.SessionClosed, events.Forgot, events.Joined, BranchRead)
def greet(turn: Turn, event: events.InProject) -> None:
    """It waits for a debrief that is under way, and for the branch's name, or it would show the wrong note."""
    project, session = event.project, live_session(turn.db, event.project)
    if session is None or session.greeted_at or is_ending(turn.db, project):
        return
    if isinstance(event, BranchRead):
        session.branch = session.branch or (event.branch and cleaned(event.branch))
    elif session.branch is None and has_notes_on_several_branches(turn.db, project):
        work = partial(read_branch, project, session.id, root_of(turn, project))
        unknown = BranchRead(project, session.id, None)
        turn.start(f"greet:{session.id}", project, Call(work, "session", lambda reason: unknown))
        return
    session.greeted_at = turn.now
    if note := last_note(turn.db, project):
        _say_note(turn, note, note.debrief_id if turn.now - note.ended_at < _STILL_FRESH else None)
        if not (session.fresh or session.continues_id):
            offer(turn, note)
    turn.emit(events.Greeting(project, session.id))


@routes.on(events.BranchSwitched)
def greet_branch(turn: Turn, event: events.BranchSwitched) -> None:
    session = turn.db.get_one(Session, event.session)
    if session.greeted_at and (note := note_on(turn.db, event.project, session.branch)):
        _say_note(turn, note, None)
        take_up_on_switch(turn, session, note)


def _say_note(turn: Turn, note: StoredNote, repeats: int | None) -> None:
    project, read = note.project_id, read_since(turn.db, note)
    text, roles = with_roles(last_time(note, turn.now), note, read)
    place = on_wire(turn, project, note.place)
    say(turn, project, text, "note", repeats=None if read else repeats, place=place, roles=roles)
