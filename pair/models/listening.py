"""Each time that the microphone was on. No audio is stored, and the words are a question's or a meeting's."""

from datetime import datetime

from sqlmodel import Field, col, select

from pair.models.database import Db
from pair.models.machine import Stateful
from pair.models.query_cache import cached_query

OPEN = ("recording", "transcribing")


class Listening(Stateful, table=True):
    state: str = Field(default="", index=True)
    # The meeting that it listens to. With none, it is for a question.
    meeting_id: int | None = None
    began_at: datetime
    stopped_at: datetime | None = None
    # Where the user asked for it: `chat`, or `both` from Neovim.
    surface: str


@cached_query(Listening.state)
def open_listening(db: Db) -> Listening | None:
    """There is one microphone, so all projects together have one at most."""
    return db.exec(select(Listening).where(col(Listening.state).in_(OPEN))).first()


def listenings_of(db: Db, project: int) -> list[Listening]:
    listening = open_listening(db)
    return [listening] if listening and listening.project_id == project else []


def is_listened_to(db: Db, meeting: int) -> bool:
    listening = open_listening(db)
    return listening is not None and listening.meeting_id == meeting
