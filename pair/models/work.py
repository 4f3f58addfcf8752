"""What the user changed in a session: files, lines and commits."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.query_cache import cached_rows
from pair.models.session import InSession

# How many changed lines are kept for a file, and shown to the Partner.
CHANGED_LINES = 60
_RECENT_COMMITS = 300


class ChangedLine(NamedTuple):
    line: int
    edit: int
    timestamp: float


class Touch(InSession, table=True):
    """A file that the user edited or saved. It holds line numbers, never their text."""

    file: str
    edited_at: datetime | None = None
    saved_at: datetime | None = None
    # An editor still holds edits that are not in the file.
    unsaved: bool = False
    lines: list[ChangedLine] = Field(default_factory=list, sa_type=JSON)

    @property
    def is_on_disk(self) -> bool:
        """Whether it was saved after its last edit."""
        return self.saved_at is not None and self.saved_at >= (self.edited_at or self.saved_at)

    def changed_lines(self) -> list[ChangedLine]:
        return [ChangedLine(*entry) for entry in self.lines]


class Commit(InSession, table=True):
    hash: str
    subject: str
    noticed_at: datetime
    # That of the submodule or nested repository in which it was made. Empty for the project's own.
    folder: str = ""


def touch_of(db: Db, session: int, file: str) -> Touch | None:
    return next((touch for touch in _cached_touches(db, session) if touch.file == file), None)


@cached_rows(Touch.session_id)
def _cached_touches(db: Db, session: int) -> Iterable[Touch]:
    return db.exec(select(Touch).where(Touch.session_id == session))


def touches_of(db: Db, sessions: Iterable[int]) -> list[Touch]:
    """The latest edited first."""
    touches = (touch for session in set(sessions) for touch in _cached_touches(db, session))
    return sorted(touches, key=lambda touch: (bool(touch.edited_at), touch.edited_at, touch.id), reverse=True)


def recent_subjects(db: Db, project: int) -> dict[str, str]:
    """Those of the project's latest commits, by hash."""
    query = select(Commit).where(Commit.project_id == project).order_by(col(Commit.id).desc())
    return {commit.hash: commit.subject for commit in db.exec(query.limit(_RECENT_COMMITS))}


def commits_of(db: Db, sessions: Iterable[int]) -> list[Commit]:
    """Newest first."""
    commits = (commit for session in set(sessions) for commit in _cached_commits(db, session))
    return sorted(commits, key=lambda commit: commit.id, reverse=True)


@cached_rows(Commit.session_id)
def _cached_commits(db: Db, session: int) -> Iterable[Commit]:
    return db.exec(select(Commit).where(Commit.session_id == session))
