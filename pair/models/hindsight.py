"""Changes that a run judged: those that were run red, and those after which a failure passed."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import Column
from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.query_cache import cached_query
from pair.models.session import InSession
from pair.models.typed_json import TypedJson


class Patch(BaseModel, frozen=True):
    """Neighbouring lines of one file that gave way to others. All its text is masked."""

    file: str
    line: int
    # The function, constant or key that it is in, as a sentence names it.
    within: str
    removed: list[str]
    added: list[str]
    # The nearest lines that are not blank: one below, and above as many as tell the place. Empty at an end of the file.
    above: str
    below: str


class Trial(InSession, table=True):
    """A change that was run red, and still stands. Undone, it goes to recall as an attempt. It goes at a green too."""

    at: datetime
    branch: str | None
    # What failed, in words.
    outcome: str
    # Whether that had failed before the change too, so that the change was a try at mending it.
    was_red: bool
    patches: list[Patch] = Field(sa_column=Column(TypedJson(list[Patch]), nullable=False))


class Remedy(InSession, table=True):
    """What came between a failure and its passing. The worktrees of a project keep the latest for each failure."""

    signature: str = Field(index=True)
    at: datetime
    branch: str | None
    name: str
    # How a sentence names what changed. A change too large to keep has these and no patches.
    changed: list[str] = Field(sa_type=JSON)
    patches: list[Patch] = Field(sa_column=Column(TypedJson(list[Patch]), nullable=False))
    # The user's other commands in between, such as an install.
    commands: list[str] = Field(sa_type=JSON)


@cached_query(Trial.project_id)
def trials_of(db: Db, project: int) -> list[Trial]:
    """Oldest first."""
    return list(db.exec(select(Trial).where(Trial.project_id == project).order_by(col(Trial.id))))


def remedies_for(db: Db, projects: list[int], signatures: list[str]) -> list[Remedy]:
    """Newest first."""
    query = select(Remedy).where(col(Remedy.signature).in_(signatures), col(Remedy.project_id).in_(projects))
    return list(db.exec(query.order_by(col(Remedy.id).desc())))
