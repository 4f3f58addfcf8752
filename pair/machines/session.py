"""The `session` machine.

Invariants:
- A project has at most one live session, however many clients it has.
- Only a session with work can be noted, so a look around never replaces the day's note.
- Active time is the time spent in `active`. Deadlines fire at their own time, so sleep adds nothing to it.
- A model that fails or hangs costs no note: Pair then writes its own.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.session import LIVE, Session, latest_session, sessions_in

REST = timedelta(minutes=5)
GRACE = timedelta(minutes=1)
RETRIES = 3


def did_no_work(session: Session, turn: Turn) -> bool:
    return session.worked_at is None


def has_retries_left(session: Session, turn: Turn) -> bool:
    return session.attempts <= RETRIES


def at_rest(session: Session, turn: Turn) -> datetime:
    """5 minutes after the last activity"""
    return session.active_at + REST


def lapsed(session: Session, turn: Turn) -> datetime:
    """`idleMinutes` after the last activity, the user's or a coding agent's"""
    return max(session.active_at, session.agent_at or session.active_at) + timedelta(minutes=turn.config.idle_minutes)


def abandoned(session: Session, turn: Turn) -> datetime | None:
    """1 minute after the last client closed and the last shell command or agent's turn ended"""
    return session.alone_since and session.alone_since + GRACE


def overdue(session: Session, turn: Turn) -> datetime:
    """twice the model's timeout and a minute after the debrief was begun"""
    timeout = turn.config.model.timeout_seconds if turn.config.model else 30
    return (session.attempted_at or turn.clock) + timedelta(seconds=60 + 2 * timeout)


def _current(db: Db, project: int) -> list[Session]:
    latest = latest_session(db, project)
    ending = [
        session for session in sessions_in(db, "ending") if session.project_id == project and session is not latest
    ]
    return [*ending, latest] if latest else []


SESSION = Lifecycle(
    "session",
    Session,
    states={
        "open": "A Neovim or a chat opened here, or a coding agent set to work.",
        "active": "There was activity in the last 5 minutes.",
        "idle": "There was no activity for 5 minutes.",
        "ending": "The debrief is being written.",
        "noted": "It ended with a note.",
        "unnoted": "It ended without one, since no work was done.",
    },
    edges=[
        Edge("act", ["open", "idle"], "active", then="start_counting"),
        Edge("act", ["active"], None, then="keep_counting"),
        Edge("rest", ["active"], "idle", then="rest"),
        # The command that ends it is itself activity.
        Edge("end", ["active"], "ending", then="wind_up"),
        Edge("lapse", LIVE, "ending", then="wind_up_unasked"),
        Edge("abandon", LIVE, "ending", then="wind_up_unasked"),
        Edge("debrief", ["ending"], "unnoted", guard=did_no_work, then="close"),
        Edge("debrief", ["ending"], None, guard=has_retries_left, then="debrief"),
        Edge("debrief", ["ending"], "unnoted", then="close"),
        Edge("note", ["ending", "unnoted"], "noted", then="close"),
    ],
    timeouts=[
        Timeout("rest", ["active"], at_rest),
        Timeout("lapse", LIVE, lapsed),
        Timeout("abandon", LIVE, abandoned),
        Timeout("debrief", ["ending"], overdue),
    ],
    on_exit={"active": "stop_counting"},
    current=_current,
)
