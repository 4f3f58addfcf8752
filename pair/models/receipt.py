"""How far each client's messages are stored, so that one sent again after a crash is not acted on twice."""

from datetime import datetime, timedelta

from sqlmodel import Field, SQLModel, col, delete

from pair.models.database import Db

_KEPT = timedelta(days=30)


class Receipt(SQLModel, table=True):
    __table_args__ = ({"sqlite_with_rowid": False},)

    sender: str = Field(primary_key=True)
    request: int
    # In seconds since 1970.
    at: int


def take(db: Db, sender: str, request: int, now: datetime) -> bool:
    """Note the message as stored. False when it already is."""
    # Plain SQL, since this is on the way of every edit.
    statement = (
        "INSERT INTO receipt (sender, request, at) VALUES (?1, ?2, ?3) "
        "ON CONFLICT DO UPDATE SET request = ?2, at = ?3 WHERE request < ?2"
    )
    return db.connection().exec_driver_sql(statement, (sender, request, int(now.timestamp()))).rowcount > 0


def prune(db: Db, now: datetime) -> None:
    db.exec(delete(Receipt).where(col(Receipt.at) < (now - _KEPT).timestamp()))
