"""A session's plan and its steps."""

from collections.abc import Iterable
from datetime import datetime

from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.machine import Stateful
from pair.models.query_cache import cached_query
from pair.models.session import InSession

AGREED = ("open", "next", "done")
_MARKS = {"done": "✓", "next": "→", "open": "○"}


class Plan(InSession, Stateful, table=True):
    # The goal that the steps are for.
    goal: str | None = None
    # It grows with each change that the user makes, so that what was begun before one is dropped.
    revision: int = 0
    asked_at: datetime | None = None


class Step(InSession, Stateful, table=True):
    position: int
    text: str
    # The goal that it was set for, if there was one.
    goal: str | None = None
    # The fact that finished it, in Pair's words, or `you said so`.
    done_by: str = ""
    done_at: datetime | None = None
    # Facts that the user has said do not finish it.
    ruled_out: list[str] = Field(default_factory=list, sa_type=JSON)

    def __str__(self) -> str:
        return f"{_MARKS.get(self.state, '○')} {self.position} {self.text}"


@cached_query(Plan.session_id)
def plan_of(db: Db, session: int) -> Plan:
    return db.exec(select(Plan).where(Plan.session_id == session)).one()


def steps_of(db: Db, sessions: Iterable[int], *states: str) -> list[Step]:
    return list(_steps_of(db, tuple(sessions), states))


@cached_query(Step.state, Step.position)
def _steps_of(db: Db, sessions: tuple[int, ...], states: tuple[str, ...]) -> list[Step]:
    query = select(Step).where(col(Step.session_id).in_(sessions), col(Step.state).in_(states))
    return list(db.exec(query.order_by(col(Step.session_id), col(Step.position))))


def plan_line(steps: list[Step]) -> str:
    """The agreed steps, on one line, as a model is shown them."""
    listed = (f"{step} (next)" if step.state == "next" else str(step) for step in steps)
    return f"Plan (✓ done, → next, ○ open): {' · '.join(listed)}" if steps else ""
