"""Starting a session, counting its active time and ending it, with `/end` and `/new`."""

from datetime import timedelta

from sqlmodel import col, select

from pair import events
from pair.engine.routes import Routes
from pair.engine.speech import announce, reply
from pair.engine.turn import Turn
from pair.features.sessions.events import Rested, StepGiven, Woke
from pair.machines.session import REST, SESSION, did_no_work
from pair.models.meeting import takeover_ends
from pair.models.message import Message
from pair.models.session import LIVE, TAKEOVER, Session, count_active_time, latest_session, live_session, sessions_in
from pair.models.work import touch_of

_COUNT_EVERY = timedelta(minutes=1)
_LONGEST_CHAIN = 100

routes = Routes()


@SESSION.action
def start_counting(session: Session, turn: Turn) -> None:
    # Time was last counted when it came to rest.
    away = turn.now - session.counted_until + REST if session.active_seconds else timedelta(0)
    session.counted_until = turn.now
    turn.emit(Woke(session.project_id, session.id, away))


@SESSION.action
def rest(session: Session, turn: Turn) -> None:
    turn.emit(Rested(session.project_id, session.id))


@SESSION.action
def keep_counting(session: Session, turn: Turn) -> None:
    if not timedelta(0) <= turn.now - session.counted_until < _COUNT_EVERY:
        stop_counting(session, turn)


@SESSION.action
def stop_counting(session: Session, turn: Turn) -> None:
    count_active_time(turn.db, session, turn.now)


@SESSION.action
def wind_up(session: Session, turn: Turn) -> None:
    session.ended_at = turn.now
    turn.emit(events.SessionEnding(session.project_id, session.id))


@SESSION.action
def wind_up_unasked(session: Session, turn: Turn) -> None:
    session.ended_by_itself = True
    wind_up(session, turn)


@SESSION.action
def debrief(session: Session, turn: Turn) -> None:
    # The real time: an ending that is handled after a night's sleep is not overdue the moment it begins.
    session.attempts, session.attempted_at = session.attempts + 1, turn.clock
    turn.emit(events.DebriefWanted(session.project_id, session.id, by_model=session.attempts == 1))


@SESSION.action
def close(session: Session, turn: Turn) -> None:
    turn.emit(events.SessionClosed(session.project_id, session.id))


def _open(turn: Turn, project: int, fresh: bool = False) -> Session:
    session = Session(project_id=project, started_at=turn.now, active_at=turn.now, counted_until=turn.now, fresh=fresh)
    before = latest_session(turn.db, project)
    ended_at = before.ended_at if before and before.ended_by_itself and not fresh else None
    if before and ended_at and turn.now <= takeover_ends(turn.db, project, ended_at, turn.now):
        session.continues_id = max(before.continues_id or before.id, before.id - _LONGEST_CHAIN)
    SESSION.create(turn, session)
    # A command such as `/note` is in the chat before it opens its session, and must be forgotten with that one.
    typed_now = Message.project_id == project, Message.speaker == "you", Message.at == turn.now
    for line in turn.db.exec(select(Message).where(Message.session_id == (before and before.id), *typed_now)).all():
        line.session_id = session.id
    _note_company(turn, session)
    turn.emit(events.SessionStarted(project, session.id))
    return session


def session_for_agent(turn: Turn, project: int) -> Session:
    """A coding agent starts a session and keeps it from lapsing, but does not make it active."""
    session = live_session(turn.db, project) or _open(turn, project)
    session.agent_at = turn.now
    SESSION.schedule(turn, session)
    return session


def _note_company(turn: Turn, session: Session) -> None:
    state = turn.live.projects.get(session.project_id)
    attended = turn.live.attached(session.project_id) or (state and state.running)
    session.alone_since = None if attended else turn.now
    SESSION.schedule(turn, session)


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    """Clients get their minute to come back to a new daemon, and a session that lacks its note gets it."""
    for session in sessions_in(turn.db, *LIVE):
        if session.alone_since is None:
            _note_company(turn, session)
    for session in sessions_in(turn.db, "ending"):
        turn.emit(events.DebriefWanted(session.project_id, session.id))
    for session in turn.db.exec(select(Session).where(Session.state == "unnoted", col(Session.worked_at).is_not(None))):
        if session.facts is not None:
            turn.emit(events.DebriefWanted(session.project_id, session.id, by_model=False))


@routes.on(events.ConfigChanged)
def reschedule(turn: Turn, event: events.ConfigChanged) -> None:
    for session in sessions_in(turn.db, *LIVE):
        SESSION.schedule(turn, session)


@routes.on(events.Joined)
def join(turn: Turn, event: events.Joined) -> None:
    if session := live_session(turn.db, event.project):
        _note_company(turn, session)
    elif not event.resumed:
        _open(turn, event.project)


@routes.on(events.Left, events.CommandRunning)
def count_company(turn: Turn, event: events.InProject) -> None:
    # A command or another agent never kept the session company, so its leaving does not begin the minute anew.
    is_passing = isinstance(event, events.Left) and turn.client is not None and turn.client.kind == "cli"
    if not is_passing and (session := live_session(turn.db, event.project)):
        _note_company(turn, session)


@routes.on(events.Activity, events.Composing)
def act(turn: Turn, event: events.InProject) -> None:
    session = live_session(turn.db, event.project)
    if session is None and isinstance(event, events.Composing):
        return
    session = session or _open(turn, event.project)
    session.active_at = turn.now
    if isinstance(event, events.Work) and not _saves_what_is_noted(turn, session, event):
        session.worked_at = turn.now
    if isinstance(event, events.Searched):
        session.searched_at = turn.now
    SESSION.fire(turn, session, "act")


def _saves_what_is_noted(turn: Turn, session: Session, event: events.Work) -> bool:
    """As `:wq` after `:Pair end` does. A note about that save alone would replace the day's."""
    if not isinstance(event, events.Saved) or session.worked_at or session.continues_id:
        return False
    before = latest_session(turn.db, event.project, Session.id < session.id)
    if before is None or before.ended_at is None or turn.now > before.ended_at + TAKEOVER:
        return False
    touch = touch_of(turn.db, before.id, event.file)
    return touch is not None and touch.unsaved


@routes.on(events.SessionEnding)
def begin_debrief(turn: Turn, event: events.SessionEnding) -> None:
    session = turn.db.get_one(Session, event.session)
    if did_no_work(session, turn):
        announce(
            turn, event.project, "The session ended with no work in it, so there is no new note.", session=session.id
        )
    SESSION.fire(turn, session, "debrief")


@routes.on(events.NoteStored)
def noted(turn: Turn, event: events.NoteStored) -> None:
    SESSION.fire(turn, turn.db.get_one(Session, event.session), "note")


class _EndAsked(events.InSession):
    pass


@routes.command("end", "[STEP]")
def end(turn: Turn, project: int, step: str) -> None:
    """End the session and write its debrief. STEP is what you want to do first next time."""
    if step:
        turn.emit(StepGiven(project, step, is_ending=True))
    if session := live_session(turn.db, project):
        turn.emit(_EndAsked(project, session.id))
    else:
        turn.owe("session")
        reply(turn, project, "No session is running. The next one starts when you do something.")


@routes.on(_EndAsked)
def end_now(turn: Turn, event: _EndAsked) -> None:
    SESSION.fire(turn, turn.db.get_one(Session, event.session), "end")


@routes.command("new", "[GOAL]")
def new(turn: Turn, project: int, goal: str) -> None:
    """End the session and start the next, with a new goal."""
    if session := live_session(turn.db, project):
        SESSION.fire(turn, session, "end")
    turn.emit(events.NewSessionAsked(project, goal))


@routes.on(events.NewSessionAsked)
def open_next(turn: Turn, event: events.NewSessionAsked) -> None:
    session = _open(turn, event.project, fresh=True)
    if event.goal:
        turn.emit(events.GoalGiven(event.project, session.id, event.goal))
