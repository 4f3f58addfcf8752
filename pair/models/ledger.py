"""The ledger: a line for each thing that Pair did or chose not to do."""

from datetime import datetime, timedelta

from sqlmodel import Field, col, delete, select

from pair.models.database import Db
from pair.models.machine import Placed, Row

_KEPT = timedelta(days=30)
_LISTED = 1000


class Booking(Row, Placed, table=True):
    session_id: int | None = Field(default=None, foreign_key="session.id", ondelete="CASCADE", index=True)
    at: datetime = Field(index=True)
    # `said`, `quiet`, `held`, `verdict`, `plan`, `read`, `ran`, `suggest`, `recalled` or `learned`.
    kind: str
    text: str
    remark_id: int | None = None


def bookings_of_day(db: Db, project: int, now: datetime) -> list[Booking]:
    """The local day, oldest first."""
    midnight = datetime.combine(now.astimezone().date(), datetime.min.time()).astimezone()
    query = select(Booking).where(Booking.project_id == project, Booking.at >= midnight)
    return list(db.exec(query.order_by(col(Booking.id).desc()).limit(_LISTED)))[::-1]


def prune(db: Db, now: datetime) -> None:
    db.exec(delete(Booking).where(col(Booking.at) < now - _KEPT).execution_options(synchronize_session=False))
