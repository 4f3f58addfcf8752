"""Sequences of commands that the user repeats."""

import hashlib
import json
from collections.abc import Iterable
from datetime import datetime

from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.machine import Stateful
from pair.readers.scope import Invocation

KEPT = ("proposed", "accepted", "declined")


class Routine(Stateful, table=True):
    name: str
    # Each is a command and its folder.
    steps: list[tuple[str, str]] = Field(sa_type=JSON)
    # A digest of each step as it was learned. They outlast corrections and forgetting, so it is not learned twice.
    learned: list[str] = Field(sa_type=JSON)
    # The sessions that it was learned from, each an id and the time in ISO form.
    cites: list[tuple[int, str]] = Field(sa_type=JSON)
    # The digest of the steps that the user accepted.
    seal: str = ""
    proposed_at: datetime
    told_at: datetime | None = None
    corrected_at: datetime | None = None
    forgotten_at: datetime | None = None

    @property
    def invocations(self) -> list[Invocation]:
        return [Invocation(*step) for step in self.steps]

    @property
    def may_run(self) -> bool:
        """Whatever has changed its commands, they are no longer what the user accepted."""
        return self.state == "accepted" and self.seal == digest(self.invocations)


def digest(steps: Iterable[Invocation]) -> str:
    return hashlib.sha256(json.dumps(list(steps)).encode()).hexdigest()[:32]


def routines_of(db: Db, project: int, *states: str) -> list[Routine]:
    """Oldest first. With no states, all but the forgotten."""
    query = select(Routine).where(Routine.project_id == project, col(Routine.state).in_(states or KEPT))
    return list(db.exec(query.order_by(col(Routine.id))))
