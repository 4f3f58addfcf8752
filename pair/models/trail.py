"""Where the user was when they went away."""

from datetime import datetime, timedelta

from sqlmodel import JSON, Field, col, select

from pair.models.database import Db
from pair.models.session import InSession

AWAY = timedelta(minutes=15)
SHOWN_FOR = timedelta(minutes=30)


class Trail(InSession, table=True):
    left_at: datetime
    back_at: datetime | None = None
    # Oldest first. Each is a file, its first line, the time in ISO form and the masked lines.
    edits: list[tuple[str, int, str, list[str]]] = Field(sa_type=JSON)
    # The names of what was red.
    red: list[str] = Field(sa_type=JSON)

    def is_shown(self, now: datetime) -> bool:
        back_at = self.back_at or now
        return back_at - self.left_at >= AWAY and now - back_at < SHOWN_FOR


def trails_of(db: Db, project: int) -> list[Trail]:
    """Newest first."""
    return list(db.exec(select(Trail).where(Trail.project_id == project).order_by(col(Trail.id).desc())))
