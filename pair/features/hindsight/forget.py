"""What `/forget` takes from this feature, beyond the forgotten session's own rows."""

from sqlmodel import select

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.agent_turn import turns_of
from pair.models.database import Db
from pair.models.hindsight import Remedy, Trial
from pair.models.work import touches_of


def _erase(db: Db, going: SessionRows) -> Copies:
    """A later session's patch may hold lines that this one wrote, or an agent in it."""
    project, written = going.session.project_id, {touch.file for touch in touches_of(db, [going.session.id])}
    written |= {change.file for work in turns_of(db, [going.session.id]) for change in work.changes}
    for table in (Trial, Remedy):
        for row in db.exec(select(table).where(table.project_id == project, table.session_id > going.session.id)).all():
            if isinstance(row, Trial | Remedy) and any(patch.file in written for patch in row.patches):
                db.delete(row)
    return Copies()


FORGET = Forget(erase=_erase)
