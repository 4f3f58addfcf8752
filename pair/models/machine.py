"""What every machine's rows share: a state, a deadline, and a bounded trace of transitions."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple, Self, cast

from sqlalchemy import Table, event
from sqlalchemy.orm import Mapper
from sqlmodel import Field, SQLModel, col, func, select

from pair.models.database import Db
from pair.models.entry import stored_time
from pair.place import Place

_TRACE_ROWS = 5000
_SET_DEADLINE = 'INSERT OR REPLACE INTO deadline (machine, row_id, due, "trigger") VALUES (?,?,?,?)'
_CLEAR_DEADLINE = "DELETE FROM deadline WHERE machine = ? AND row_id = ?"
_TRACE = 'INSERT INTO transition (at, project_id, machine, row_id, source, dest, "trigger") VALUES (?,?,?,?,?,?,?)'
_PRUNE_TRACE = f"DELETE FROM transition WHERE id <= (SELECT max(id) FROM transition) - {_TRACE_ROWS}"


class Row(SQLModel):
    """A row that belongs to a project and goes when the project is forgotten."""

    # Tables validate nothing, so their validators need not be built and held, nor each assignment shown to them.
    model_config = {"defer_build": True}
    if not TYPE_CHECKING:
        __setattr__ = object.__setattr__

    id: int = Field(default=None, primary_key=True)
    project_id: int = Field(foreign_key="project.id", ondelete="CASCADE", index=True)


@event.listens_for(Row, "instrument_class", propagate=True)
def _never_reuse_ids(mapper: Mapper[Row], row: type[Row]) -> None:
    """A job or a client may still hold the id of a forgotten row, and it must not come to name another."""
    cast(Table, mapper.local_table).dialect_options["sqlite"]["autoincrement"] = True


class Stateful(Row):
    """A row whose `state` only its machine's table assigns."""

    state: str = ""


class NumberedRow(Stateful):
    # What the user calls it by, counted per project.
    number: int

    @classmethod
    def next_number(cls, db: Db, project: int) -> int:
        return (db.exec(select(func.max(cls.number)).where(cls.project_id == project)).one() or 0) + 1


class Placed(SQLModel):
    """A row that may point at a line."""

    file: str | None = None
    line: int = 1

    @property
    def place(self) -> Place | None:
        return Place(self.file, self.line) if self.file else None

    def point_at(self, place: Place | None) -> Self:
        if place:
            self.file, self.line = place
        return self


class Deadline(SQLModel, table=True):
    """The next thing that happens to one machine's row if nothing else does."""

    machine: str = Field(primary_key=True)
    row_id: int = Field(primary_key=True)
    due: datetime
    trigger: str


class Transition(NamedTuple):
    at: datetime
    project_id: int
    machine: str
    row_id: int
    source: str | None
    dest: str
    trigger: str


class StoredTransition(Row, table=True):
    __tablename__ = "transition"

    at: datetime
    machine: str
    row_id: int
    source: str | None
    dest: str
    trigger: str


@dataclass
class Journal:
    """A turn's deadlines and transitions. It may set one many times, so they are written at its end, in bulk."""

    # By machine and row: when it is due and with which trigger, or None to clear it.
    deadlines: dict[tuple[str, int], tuple[datetime, str] | None] = field(default_factory=dict)
    transitions: list[Transition] = field(default_factory=list)

    def write(self, db: Db) -> None:
        deadlines, transitions, self.deadlines, self.transitions = self.deadlines, self.transitions, {}, []
        if armed := [(*key, stored_time(due[0]), due[1]) for key, due in deadlines.items() if due]:
            db.connection().exec_driver_sql(_SET_DEADLINE, armed)
        if cleared := [key for key, due in deadlines.items() if not due]:
            db.connection().exec_driver_sql(_CLEAR_DEADLINE, cleared)
        if transitions:
            db.connection().exec_driver_sql(_TRACE, [(stored_time(at), *rest) for at, *rest in transitions])
            db.connection().exec_driver_sql(_PRUNE_TRACE)


def deadline_of(db: Db, machine: str, row_id: int) -> Deadline | None:
    return db.get(Deadline, (machine, row_id), populate_existing=True)


def latest_transitions(db: Db, machine: str, row_id: int, count: int) -> list[StoredTransition]:
    """Oldest first."""
    query = select(StoredTransition).where(StoredTransition.machine == machine, StoredTransition.row_id == row_id)
    return list(db.exec(query.order_by(col(StoredTransition.id).desc()).limit(count)))[::-1]
