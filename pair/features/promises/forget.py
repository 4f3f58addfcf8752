"""Forgetting a session takes the promises that were made or reworded in it."""

from collections.abc import Iterator

from sqlmodel import col, select

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.models.database import Db
from pair.models.machine import Row
from pair.models.promise import OPEN, Promise, promises_where
from pair.models.remark import Moment
from pair.models.session import Session


def _rows(db: Db, session: Session) -> list[Row]:
    return [*promises_where(db, (col(Promise.session_id) == session.id) | (col(Promise.reworded_in) == session.id))]


def _warning(going: SessionRows) -> Iterator[str]:
    if numbers := [str(one.number) for one in going.of(Promise) if one.state in OPEN]:
        yield f"These open promises go with it: {', '.join(numbers)}"


def _erase(db: Db, going: SessionRows) -> Copies:
    """A promise may be too short to be known by its text, so its title and its reminders are struck too."""
    promises = going.of(Promise)
    reminders = db.exec(select(Moment.words).where(col(Moment.key).in_([one.moment_key for one in promises])))
    return Copies([*reminders, *(text for one in promises for text in (one.text, one.quote, one.title))])


FORGET = Forget(rows=_rows, warning=_warning, rank=20, erase=_erase, without_session=[Promise])
