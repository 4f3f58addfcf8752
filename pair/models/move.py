"""The cards of the Now view, and what became of each."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.machine import NumberedRow, Placed
from pair.models.query_cache import cached_rows
from pair.models.session import InSession

UNDER_WAY = ("taken", "changed")


class Move(InSession, NumberedRow, Placed, table=True):
    __table_args__ = (Index("ix_move_standing", "project_id", "until"), Index("ix_move_number", "project_id", "number"))

    # The latest moment that made it, the name of its `CardKind`, and its first moment's trigger and stored `Cause`.
    moment_id: int
    kind: str
    trigger: str = ""
    cause: object = Field(default_factory=dict, sa_type=JSON, nullable=False)
    # Moments about one thing share a card.
    key: str
    text: str
    evidence: str
    # The command, without the slash. It never changes, so a number means the same in every list.
    action: str
    # The command that the user ran in its place.
    instead: str = ""
    # The task that taking it started or let go on.
    task_id: int | None = None
    offered_at: datetime
    until: datetime
    seen_at: datetime | None = None
    answered_at: datetime | None = None


def moves_of(db: Db, project: int, *conditions: Any, count: int | None = None) -> list[Move]:
    """Newest first."""
    query = select(Move).where(Move.project_id == project, *conditions)
    return list(db.exec(query.order_by(col(Move.number).desc()).limit(count)))


def standing_moves(db: Db, project: int, now: datetime) -> list[Move]:
    """Those whose time is not up, whatever their state. Newest first."""
    kept = _cached_moves(db, project, now)
    kept[:] = [move for move in kept if move.until > now]
    return kept[::-1]


@cached_rows(Move.project_id)
def _cached_moves(db: Db, project: int, now: datetime) -> list[Move]:
    query = select(Move).where(Move.project_id == project, Move.until > now)
    return sorted(db.exec(query), key=lambda move: move.number)
