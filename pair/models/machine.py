"""What every machine's rows share: a state, a deadline, and a bounded trace of transitions."""

from datetime import datetime
from typing import Self

from sqlalchemy import bindparam
from sqlmodel import Field, SQLModel, col, delete, insert, select

from pair.models.database import Db
from pair.place import Place

_TRACE_ROWS = 5000
_PRUNE_EVERY = 250


class Row(SQLModel):
    """A row that belongs to a project and goes when the project is forgotten."""

    # Tables validate nothing, so their validators need not be built and held.
    model_config = {"defer_build": True}

    id: int = Field(default=None, primary_key=True)
    project_id: int = Field(foreign_key="project.id", ondelete="CASCADE", index=True)


class Stateful(Row):
    """A row whose `state` only its machine's table assigns."""

    state: str = ""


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


class Transition(Row, table=True):
    at: datetime
    machine: str
    row_id: int
    source: str | None
    dest: str
    trigger: str


# Nearly every event writes a deadline. These statements go past the ORM's unit of work, which costs more.
_IS_ROW = col(Deadline.machine) == bindparam("machine"), col(Deadline.row_id) == bindparam("row_id")
_SET_DEADLINE = insert(Deadline).prefix_with("OR REPLACE")
_CLEAR_DEADLINE = delete(Deadline).where(*_IS_ROW)
_GET_DEADLINE = select(Deadline).where(*_IS_ROW).execution_options(populate_existing=True)
_TRACE = insert(Transition)


def set_deadline(db: Db, machine: str, row_id: int, due_and_trigger: tuple[datetime, str] | None) -> None:
    row = {"machine": machine, "row_id": row_id}
    if due_and_trigger:
        db.connection().execute(_SET_DEADLINE, {**row, "due": due_and_trigger[0], "trigger": due_and_trigger[1]})
    else:
        db.connection().execute(_CLEAR_DEADLINE, row)


def deadline_of(db: Db, machine: str, row_id: int) -> Deadline | None:
    return db.exec(_GET_DEADLINE, params={"machine": machine, "row_id": row_id}).first()


def trace(db: Db, transition: Transition) -> None:
    number = db.connection().execute(_TRACE, transition.model_dump(exclude={"id"})).lastrowid
    if number % _PRUNE_EVERY == 0:
        db.connection().execute(delete(Transition).where(col(Transition.id) <= number - _TRACE_ROWS))


def latest_transitions(db: Db, machine: str, row_id: int, count: int) -> list[Transition]:
    """Oldest first."""
    query = select(Transition).where(Transition.machine == machine, Transition.row_id == row_id)
    return list(db.exec(query.order_by(col(Transition.id).desc()).limit(count)))[::-1]
