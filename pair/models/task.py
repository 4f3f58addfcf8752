"""Background work, which keeps its identity over restarts."""

from datetime import datetime
from typing import Any, TypeVar

from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.machine import NumberedRow, Placed
from pair.models.query_cache import cached_query
from pair.models.typed_json import from_stored

P = TypeVar("P")

UNFINISHED = ("queued", "running", "blocked")
_MOST_UNFINISHED = 20


class Task(NumberedRow, Placed, table=True):
    state: str = Field(default="", index=True)
    kind: str
    title: str
    # The user's own command or yes. It authorises this task and nothing else.
    authority: str
    # The stored `params` of its `TaskKind`.
    params: object = Field(default_factory=dict, sa_type=JSON, nullable=False)
    # After a crash: `repeat` it, `resume` it from its feature's rows, or `inspect` it, if it changes the world.
    recovery: str
    limit_seconds: float | None
    created_at: datetime
    started_at: datetime | None = None
    # When the user last let it go on after it was blocked.
    approved_at: datetime | None = None
    ended_at: datetime | None = None
    starts: int = 0
    progress: str = ""
    evidence: str = ""
    # What the Working view has in place of `evidence`, if that repeats the result.
    detail: str | None = None
    # While it is blocked: what it needs from the user.
    needs: str = ""
    result: str = ""
    # The command that its result invites, without the slash.
    action: str = ""
    told_at: datetime | None = None

    def read(self, params: type[P]) -> P:
        """Its params, as an instance of its kind's class."""
        return from_stored(self.params, params)


def unfinished_tasks(db: Db, project: int | None = None) -> list[Task]:
    return [task for task in _cached_unfinished(db) if project in (None, task.project_id)]


@cached_query(Task.state)
def _cached_unfinished(db: Db) -> list[Task]:
    return list(db.exec(select(Task).where(col(Task.state).in_(UNFINISHED)).order_by(col(Task.id))))


def why_no_room(db: Db, project: int) -> str:
    """Empty when the project may have another task."""
    is_full = len(unfinished_tasks(db, project)) >= _MOST_UNFINISHED
    return f"{_MOST_UNFINISHED} tasks are unfinished already. /cancel N drops one." if is_full else ""


def latest_tasks(db: Db, project: int, count: int, *conditions: Any) -> list[Task]:
    """Newest first."""
    query = select(Task).where(Task.project_id == project, *conditions)
    return list(db.exec(query.order_by(col(Task.id).desc()).limit(count)))


def finished_investigations(db: Db, project: int, since: datetime, until: datetime | None) -> list[Task]:
    """Those that came to a finding in that time, newest first."""
    found = Task.kind == "investigation", Task.state == "completed", col(Task.ended_at) >= since
    tasks = latest_tasks(db, project, _MOST_UNFINISHED, *found)
    return [task for task in tasks if until is None or (task.ended_at or since) <= until]
