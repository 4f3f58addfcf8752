"""The places that the user last edited on a branch, as they were when they went away."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.session import InSession

AWAY = timedelta(minutes=15)
SHOWN_FOR = timedelta(minutes=30)


class TrailEdit(NamedTuple):
    file: str
    line: int
    # In ISO form, in UTC.
    at: str
    # Masked. Empty for an edit that was thrown away.
    code: list[str]
    # It was undone, or its file is not there. A stash may bring that back.
    is_gone: bool = False


class Trail(InSession, table=True):
    branch: str | None = None
    left_at: datetime
    back_at: datetime | None = None
    # Oldest first.
    edits: list[TrailEdit] = Field(sa_type=JSON)
    # The commit that was checked out, and the author, subject and file of each that others have made on top of it.
    head: str = ""
    commits_since: list[tuple[str, str, str]] = Field(default_factory=list, sa_type=JSON)

    def places(self) -> list[TrailEdit]:
        return [TrailEdit(*edit) for edit in self.edits]

    def is_shown(self, now: datetime) -> bool:
        back_at = self.back_at or now
        return back_at - self.left_at >= AWAY and now - back_at < SHOWN_FOR


def trails_of(db: Db, project: int) -> list[Trail]:
    """Newest first."""
    return list(db.exec(select(Trail).where(Trail.project_id == project).order_by(col(Trail.id).desc())))


def trail_on(db: Db, project: int, branch: str | None) -> Trail | None:
    return next((trail for trail in trails_of(db, project) if trail.branch == branch), None)
