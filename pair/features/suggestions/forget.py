"""Forgetting a session takes the record of which lines its tasks wrote."""

from sqlmodel import col, delete, update

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.suggestion import Ownership, Suggestion, pieces_of
from pair.models.task import Task


def _erase(db: Db, going: SessionRows) -> Copies:
    tasks = [task.id for task in going.of(Task)]
    titles = [piece.title for piece in pieces_of(db, tasks)]
    db.exec(delete(Ownership).where(col(Ownership.task_id).in_(tasks)))
    db.exec(update(Suggestion).where(col(Suggestion.task_id).in_(tasks)).values(task_id=None))
    return Copies(titles)


FORGET = Forget(erase=_erase)
