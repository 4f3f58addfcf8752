"""What the user has said they will do, and when."""

from datetime import UTC, datetime
from typing import Any, cast

from sqlalchemy.orm import object_session
from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.machine import NumberedRow, Stateful

WAITING = ("pending", "deferred", "corrected")
OPEN = ("proposed", *WAITING, "due")


class TimeRequest(Stateful, table=True):
    """A phrase that must come to one clear time before the user's answer to a promise can be carried out."""

    __tablename__ = "time_request"

    promise_id: int = Field(foreign_key="promise.id", ondelete="CASCADE", index=True)
    # The promise's trigger that waits for it: `accept`, `defer`, `edit` or `undo`. None for one that Pair found.
    answer: str | None
    phrase: str
    # When the phrase was given, or when Pair asked about it.
    at: datetime


class Promise(NumberedRow, table=True):
    state: str = Field(default="", index=True)
    # The session that it was made in, with which it is forgotten.
    session_id: int | None = Field(default=None, foreign_key="session.id", ondelete="CASCADE", index=True)
    # The session that gave it its present words, if that is another. It is forgotten with that too.
    reworded_in: int | None = None
    meeting_id: int | None = Field(default=None, foreign_key="meeting.id", ondelete="CASCADE", index=True)
    text: str
    # Who made it, when that may be someone else.
    owner: str = ""
    source: str
    quote: str
    # Whether the user made it with `/promise`. Otherwise Pair found it.
    is_stated: bool = False
    created_at: datetime
    changed_at: datetime
    # The words that said when, and what they came to: a time, the next `session` or `commit`, or times to choose from.
    phrase: str = ""
    due_at: datetime | None = None
    occasion: str = ""
    choices: list[float] = Field(default_factory=list, sa_type=JSON)
    told_at: datetime | None = None
    tellings: int = 0

    @property
    def open_request(self) -> TimeRequest | None:
        return next(iter(open_time_requests(cast(Db, object_session(self)), TimeRequest.promise_id == self.id)), None)

    @property
    def has_time(self) -> bool:
        return bool(self.due_at or self.occasion)

    @property
    def options(self) -> list[datetime]:
        return [datetime.fromtimestamp(choice, UTC) for choice in self.choices]

    @property
    def title(self) -> str:
        return f"Promise {self.number}: {self}"

    @property
    def moment_key(self) -> str:
        """The key of the moments that bring it up."""
        return f"promise:{self.id}"

    def __str__(self) -> str:
        return f"{self.text} ({self.owner})" if self.owner else self.text


def open_time_requests(db: Db, *conditions: Any) -> list[TimeRequest]:
    """Oldest first."""
    query = select(TimeRequest).where(TimeRequest.state != "closed", *conditions)
    return list(db.exec(query.order_by(col(TimeRequest.at), col(TimeRequest.id))))


def promises_of(db: Db, project: int, *states: str) -> list[Promise]:
    query = select(Promise).where(col(Promise.state).in_(states), Promise.project_id == project)
    return list(db.exec(query.order_by(col(Promise.number))))


def open_promises(db: Db, project: int) -> list[Promise]:
    return promises_of(db, project, *OPEN)


def promises_where(db: Db, *conditions: Any) -> list[Promise]:
    return list(db.exec(select(Promise).where(*conditions).order_by(col(Promise.id))))
