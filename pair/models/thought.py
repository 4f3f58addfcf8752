"""The user's own lines that Pair keeps for their return: what they thought aloud in the chat, and each `/note`."""

from datetime import datetime
from typing import Any

from sqlmodel import col, select

from pair.models.database import Db
from pair.models.machine import Placed
from pair.models.session import InSession


class Thought(InSession, Placed, table=True):
    """Its text is masked. Only a `/note` has a place, which is where the cursor was."""

    at: datetime
    text: str
    branch: str | None = None
    is_note: bool = False


def last_thoughts(db: Db, project: int, count: int, *conditions: Any) -> list[Thought]:
    """The project's latest, oldest first."""
    query = select(Thought).where(Thought.project_id == project, *conditions)
    return list(db.exec(query.order_by(col(Thought.id).desc()).limit(count)))[::-1]


def thoughts_of(db: Db, session: int) -> list[Thought]:
    return list(db.exec(select(Thought).where(Thought.session_id == session).order_by(col(Thought.id))))
