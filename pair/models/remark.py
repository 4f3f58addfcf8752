"""Moments, the remarks that some of them become, and the Watcher's standing."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import Column, Index
from sqlmodel import JSON, Field, SQLModel, col, select

from pair.models.database import Db
from pair.models.machine import Placed, Stateful
from pair.models.query_cache import cached_query, cached_rows
from pair.models.session import InSession
from pair.models.typed_json import TypedJson
from pair.workspace.change import Change

PENDING = ("offered", "scoring", "wording", "held")
_RECENT = timedelta(hours=1)


@dataclass(frozen=True)
class Fix:
    """A change that Pair offers along with what it says."""

    change: Change
    title: str


class Wait(StrEnum):
    """What the gate itself has a moment wait for. A feature's rule may name something else."""

    CLIENT = "a client"
    BUDGET = "the budget"
    BREAK = "a break"


class Moment(InSession, Stateful, Placed, table=True):
    """Something that Pair might say."""

    __table_args__ = (Index("ix_moment_key", "session_id", "key"), Index("ix_moment_pending", "project_id", "state"))

    trigger: str
    key: str
    # What the trigger fired over, and how often it had before.
    failure: str = ""
    repeats: int = 0
    # The facts, with no file's contents; and the code or output, kept only while a model may need it.
    evidence: str
    detail: str = ""
    words: str
    # The one command that it invites, without the slash.
    action: str = ""
    # A quiet one becomes a card that its producer shows in the chat, and no remark: it needs no break and no budget.
    quiet: bool = False
    # A stored `Cause`, which only its trigger can read.
    cause: object = Field(default_factory=dict, sa_type=JSON, nullable=False)
    fix: Fix | None = Field(default=None, sa_column=Column(TypedJson(Fix)))
    offered_at: datetime
    expires_at: datetime | None = None
    look_at: datetime | None = None
    # While it is held: `a break`, `the budget`, `a client`, or what a feature's `GateRule` names.
    waits_for: str = ""
    score: int | None = None
    bar: int | None = None
    # `rule`, `watcher` or `decision`.
    scorer: str = ""
    scored_at: datetime | None = None
    # The decision model's: `noise`, `worth` or `closer`.
    sort: str | None = None
    reason: str = ""

    @property
    def headline(self) -> str:
        return self.words.partition("\n")[0]


class Remark(InSession, Stateful, Placed, table=True):
    moment_id: int = Field(foreign_key="moment.id", ondelete="CASCADE", index=True)
    message_id: int | None = None
    trigger: str
    text: str
    shown_at: datetime = Field(index=True)
    # The user was still editing those lines as it showed, so an edit there proves nothing.
    user_was_there: bool = False
    # The same thing had been said before in its session.
    repeated: bool = False
    # When the user gave their verdict. What Pair infers leaves it unset.
    rated_at: datetime | None = None
    # Cleared by `/tuning reset`. Unset, until it is rated, for one that was said between sessions.
    tunes: bool = True

    @property
    def headline(self) -> str:
        return self.text.partition("\n")[0]


class Failure(InSession, Stateful, table=True):
    """A red run, for as long as a trigger may still come of it."""

    run_id: int = Field(index=True)
    at: datetime
    unseen: bool


class WatcherCheck(SQLModel, table=True):
    """How well a model told the labelled moments apart."""

    model: str = Field(primary_key=True)
    auc: float
    at: datetime


@cached_query(WatcherCheck.model)
def self_check_of(db: Db, model: str) -> WatcherCheck | None:
    return db.get(WatcherCheck, model)


def pending_moments(db: Db, project: int) -> list[Moment]:
    """Oldest first."""
    kept = _cached_moments(db, project)
    kept[:] = [moment for moment in kept if moment.state in PENDING]
    return list(kept)


@cached_rows(Moment.project_id)
def _cached_moments(db: Db, project: int) -> list[Moment]:
    query = select(Moment).where(Moment.project_id == project, col(Moment.state).in_(PENDING))
    # An ORDER BY would have SQLite walk all of the project's moments in that order.
    return sorted(db.exec(query), key=lambda moment: moment.id)


def latest_moment(db: Db, session: int, *conditions: Any) -> Moment | None:
    query = select(Moment).where(Moment.session_id == session, *conditions)
    return db.exec(query.order_by(col(Moment.id).desc()).limit(1)).first()


def was_offered(db: Db, session: int, key: str) -> bool:
    return any(offer.key == key for offer in _cached_offers(db, session))


def repeats_of(db: Db, session: int, trigger: str, failure: str) -> int:
    """How often that trigger has fired over that failure."""
    return sum((offer.trigger, offer.failure) == (trigger, failure) for offer in _cached_offers(db, session))


@cached_rows(Moment.session_id)
def _cached_offers(db: Db, session: int) -> Iterable[Moment]:
    return db.exec(select(Moment).where(Moment.session_id == session).order_by(col(Moment.id)))


def recent_remarks(db: Db, project: int, now: datetime) -> list[Remark]:
    """Those of the last hour, oldest first."""
    kept = _cached_remarks(db, project, now - _RECENT)
    kept[:] = [remark for remark in kept if remark.shown_at > now - _RECENT]
    return list(kept)


@cached_rows(Remark.project_id)
def _cached_remarks(db: Db, project: int, since: datetime) -> list[Remark]:
    query = select(Remark).where(Remark.shown_at > since).order_by(col(Remark.shown_at))
    return [remark for remark in db.exec(query) if remark.project_id == project]


def latest_remarks(db: Db, project: int, count: int) -> list[Remark]:
    """Newest first."""
    return list(
        db.exec(select(Remark).where(Remark.project_id == project).order_by(col(Remark.id).desc()).limit(count))
    )


def remarks_of(db: Db, sessions: Iterable[int]) -> list[Remark]:
    return list(db.exec(select(Remark).where(col(Remark.session_id).in_(list(sessions))).order_by(col(Remark.id))))


def verdicts_since(db: Db, since: datetime) -> list[tuple[int, str, str]]:
    """Each counted verdict's project, trigger and state, newest first."""
    query = select(Remark.project_id, Remark.trigger, Remark.state).where(
        Remark.shown_at >= since, col(Remark.tunes), col(Remark.state).in_(("useful", "noise", "ignored"))
    )
    return list(db.exec(query.order_by(col(Remark.shown_at).desc())))
