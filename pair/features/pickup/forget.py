"""Forgetting a session takes its edits out of the record of where the user was."""

from datetime import datetime

from sqlmodel import select

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.trail import Trail


def _erase(db: Db, going: SessionRows) -> Copies:
    """A later session's trail may have its edits too."""
    session = going.session
    code = []
    for trail in db.exec(select(Trail).where(Trail.project_id == session.project_id)).all():
        its = [edit for edit in trail.places() if session.covers(datetime.fromisoformat(edit.at))]
        code += [line for edit in its for line in edit.code]
        trail.edits = [edit for edit in trail.places() if edit not in its]
    return Copies(code)


FORGET = Forget(erase=_erase)
