"""Forgetting a session takes the answers that it gave to earlier questions, which are then open again."""

from sqlmodel import select

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.entry import knowledge
from pair.models.knowledge import family_of
from pair.models.message import Message
from pair.search import store


def _erase(db: Db, going: SessionRows) -> Copies:
    """`/close` and Pair's reply to it have the same time."""
    said_at = set(db.exec(select(Message.at).where(Message.session_id == going.session.id)))
    for question in knowledge(db, family_of(db, going.session.project_id), "question"):
        if question.closed_at in said_at:
            store.amend(db, question, answer=None, closed_at=None)
    return Copies()


FORGET = Forget(erase=_erase)
