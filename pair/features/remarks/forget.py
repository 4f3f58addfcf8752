"""Forgetting a session strikes its remarks' words wherever they are repeated."""

from sqlmodel import col, select

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.remark import Remark


def _erase(db: Db, going: SessionRows) -> Copies:
    """A rule words the same failure the same way in any session, so only those said in no other count."""
    session = going.session
    elsewhere = select(Remark.text).where(Remark.project_id == session.project_id, Remark.session_id != session.id)
    its_own = select(Remark.text).where(Remark.session_id == session.id, col(Remark.text).not_in(elsewhere))
    return Copies(db.exec(its_own).all())


FORGET = Forget(erase=_erase)
