"""Forgetting a session strikes its steps' words wherever they are repeated."""

from sqlmodel import select

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.plan import Step


def _erase(db: Db, going: SessionRows) -> Copies:
    return Copies(db.exec(select(Step.text).where(Step.session_id == going.session.id)).all())


FORGET = Forget(erase=_erase)
