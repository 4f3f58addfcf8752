"""Forgotten words whose copies have yet to be struck."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Column, Field, col, select

from pair.models.database import Db
from pair.models.machine import Row
from pair.models.typed_json import TypedJson


@dataclass(frozen=True)
class Strike:
    """Texts to strike from Pair's copies."""

    texts: Sequence[str]
    # Also from what the user did or said in these sessions, or with None in all.
    sessions: Sequence[int] | None = None
    # A line that only contains one of them is then no copy of it.
    whole: bool = False
    # The very things that the user asked to forget, which are looked for inside sentences even when short.
    named: Sequence[str] = ()
    # Entries to look in besides those of Pair's own sessions, such as imported lines.
    slots: Sequence[int] = ()


class PendingStrike(Row, table=True):
    """Kept until no copy is left, so that the next daemon can go on. It goes before the bytes are overwritten."""

    forgetting_id: int = Field(foreign_key="forgetting.id", ondelete="CASCADE")
    strike: Strike = Field(sa_column=Column(TypedJson(Strike), nullable=False))


def pending_strikes(db: Db, forgetting: int) -> list[PendingStrike]:
    query = select(PendingStrike).where(PendingStrike.forgetting_id == forgetting)
    return list(db.exec(query.order_by(col(PendingStrike.id))))
