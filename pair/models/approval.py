"""A command that waits for the user's yes."""

from datetime import datetime

from sqlmodel import Field, select

from pair.models.database import Db
from pair.models.machine import Stateful


class Approval(Stateful, table=True):
    state: str = Field(default="", index=True)
    answer_id: int = Field(foreign_key="answer.id", ondelete="CASCADE", index=True)
    command: str
    asked_at: datetime


def open_approvals(db: Db, project: int | None = None) -> list[Approval]:
    query = select(Approval).where(Approval.state == "asking")
    return [approval for approval in db.exec(query) if project in (None, approval.project_id)]


def went_unanswered(db: Db, answer: int) -> bool:
    return (
        db.exec(select(Approval).where(Approval.answer_id == answer, Approval.state == "expired")).first() is not None
    )
