"""Sessions, their goals, and the time they were active."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import Column
from sqlmodel import JSON, Field, SQLModel, col, select

from pair.models.database import Db
from pair.models.facts import FactSheet
from pair.models.machine import Row, Stateful
from pair.models.query_cache import cached_query
from pair.models.typed_json import TypedJson
from pair.place import Place

LIVE = ("open", "active", "idle")
# A session that begins this soon after one ended by itself takes over from it.
TAKEOVER = timedelta(minutes=30)


class Session(Stateful, table=True):
    state: str = Field(default="", index=True)
    started_at: datetime
    # The first of the sessions that this one takes over from, each having ended by itself shortly before the next.
    continues_id: int | None = None
    # Begun by `/new`, so its goal is asked for, whatever the branch says.
    fresh: bool = False
    greeted_at: datetime | None = None
    active_at: datetime
    worked_at: datetime | None = None
    searched_at: datetime | None = None
    # When a coding agent was last heard from.
    agent_at: datetime | None = None
    # When the last client or running command left.
    alone_since: datetime | None = None
    active_seconds: float = 0
    counted_until: datetime

    branch: str | None = None
    git_mark: str | None = None
    cursor_file: str | None = None
    cursor_line: int = 1
    # The latest files that the user moved about in, the last one first.
    files_read: list[str] = Field(default_factory=list, sa_type=JSON)
    # Edits are numbered, and the Partner has been shown those up to `edits_told`.
    edits: int = 0
    edits_told: int = 0

    # What the user has said its note's first step is, as they typed it.
    first_step: str = ""

    ended_at: datetime | None = None
    ended_by_itself: bool = False
    # The fact sheet and the code at its places, kept until the note is written.
    facts: FactSheet | None = Field(default=None, sa_column=Column(TypedJson(FactSheet)))
    codes: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    attempts: int = 0
    attempted_at: datetime | None = None

    def covers(self, at: datetime) -> bool:
        """Whether `at` is a time at which it was running."""
        return self.started_at <= at <= (self.ended_at or at)

    @property
    def cursor(self) -> Place | None:
        return Place(self.cursor_file, self.cursor_line) if self.cursor_file else None


class InSession(Row):
    """A row that goes when its session is forgotten."""

    session_id: int = Field(foreign_key="session.id", ondelete="CASCADE", index=True)


@dataclass(frozen=True)
class ReplacedGoal:
    """An earlier goal or guess, with when it was replaced and by whom."""

    text: str
    basis: str
    at: datetime
    by: str


class GoalSource(StrEnum):
    YOU = "you"
    LAST_SESSION = "the last session"
    BRANCH = "the branch"


class Goal(InSession, Stateful, table=True):
    text: str | None = None
    # A `GoalSource`, or a task such as `the board task HKD-7`.
    source: str | None = None
    set_at: datetime | None = None
    # The goals and guesses that it replaced, oldest first.
    superseded: list[ReplacedGoal] = Field(
        default_factory=list, sa_column=Column(TypedJson(list[ReplacedGoal]), nullable=False)
    )

    def __str__(self) -> str:
        return f"Goal: {self.text}" if self.source == GoalSource.YOU else f"Goal, from {self.source}: {self.text}"


class ActiveHour(SQLModel, table=True):
    project_id: int = Field(primary_key=True, foreign_key="project.id", ondelete="CASCADE")
    hour: datetime = Field(primary_key=True)
    seconds: float = 0


def live_session(db: Db, project: int) -> Session | None:
    newest = newest_session(db, project)
    return newest if newest and newest.state in LIVE else None


def current_branch(db: Db, project: int) -> str | None:
    """The branch that Pair last saw checked out."""
    newest = newest_session(db, project)
    return newest.branch if newest else None


@cached_query(Session.project_id)
def newest_session(db: Db, project: int) -> Session | None:
    return latest_session(db, project)


def latest_session(db: Db, project: int, *conditions: Any) -> Session | None:
    query = select(Session).where(Session.project_id == project, *conditions)
    return db.exec(query.order_by(col(Session.id).desc()).limit(1)).first()


def sessions_in(db: Db, *states: str) -> list[Session]:
    return list(db.exec(select(Session).where(col(Session.state).in_(states)).order_by(col(Session.id))))


@cached_query(Session.state)
def is_ending(db: Db, project: int) -> bool:
    return any(session.project_id == project for session in sessions_in(db, "ending"))


def last_worked(db: Db, project: int) -> Session | None:
    """The latest ended session in which there was work."""
    return latest_session(db, project, col(Session.worked_at).is_not(None), col(Session.ended_at).is_not(None))


def chain(db: Db, session: Session) -> list[Session]:
    """The sessions that `session`'s note covers, oldest first and itself last."""
    if session.continues_id is None:
        return [session]
    span = col(Session.id).between(session.continues_id, session.id)
    return list(
        db.exec(select(Session).where(Session.project_id == session.project_id, span).order_by(col(Session.id)))
    )


def covered_ids(db: Db, session: Session) -> list[int]:
    """The ids of `chain`."""
    return [one.id for one in chain(db, session)]


def goal_of(db: Db, session: Session) -> Goal:
    return _goal_of(db, session.id)


@cached_query(Goal.session_id)
def _goal_of(db: Db, session: int) -> Goal:
    return db.exec(select(Goal).where(Goal.session_id == session)).one()


def count_active_time(db: Db, session: Session, until: datetime) -> None:
    """Book the time since the last count to the session, and to each clock hour that it touches."""
    start = session.counted_until
    while start < until:
        hour = start.astimezone().replace(minute=0, second=0, microsecond=0)
        end = min(until, hour + timedelta(hours=1))
        booked = db.get(ActiveHour, (session.project_id, hour)) or ActiveHour(project_id=session.project_id, hour=hour)
        booked.seconds += (end - start).total_seconds()
        session.active_seconds += (end - start).total_seconds()
        db.add(booked)
        start = end
    session.counted_until = until
