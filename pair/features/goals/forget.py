"""Forgetting a session strikes the goal that the user stated in it."""

from sqlmodel import select

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.session import Goal


def _erase(db: Db, going: SessionRows) -> Copies:
    """A goal that the branch or the board gave is as much the next session's, so its words stay."""
    goals = db.exec(select(Goal).where(Goal.session_id == going.session.id, Goal.state == "stated"))
    return Copies([goal.text for goal in goals if goal.text])


FORGET = Forget(erase=_erase)
