"""Meetings, each as one project sees it."""

from datetime import datetime
from typing import Any

from sqlmodel import JSON, Field, col, or_, select

from pair.models.database import Db
from pair.models.machine import Row, Stateful
from pair.models.query_cache import cached_query
from pair.models.session import TAKEOVER

COMING = ("scheduled", "near")
UNFINISHED = (*COMING, "running", "transcribing", "reading")
RECORDING_SUFFIXES = (
    *("wav", "mp3", "m4a", "aac", "flac", "ogg", "oga", "opus", "aiff", "aif", "caf", "wma", "amr"),
    *("mp4", "mov", "mkv", "webm", "avi"),
)


class Meeting(Stateful, table=True):
    state: str = Field(default="", index=True)
    # The session that its record was made in, with which it is forgotten.
    session_id: int | None = Field(default=None, foreign_key="session.id", ondelete="CASCADE", index=True)
    title: str
    # `calendar`, `hand`, or `file` for one that is known only by its transcript.
    origin: str
    # As planned. One that was started by hand has no planned end.
    starts_at: datetime
    ends_at: datetime | None = None
    # When the calendar's meeting of this name before it began.
    previous_at: datetime | None = None
    began_at: datetime | None = None
    ended_at: datetime | None = None
    # The record: the ids of the chat's messages, and a file, whose text is not stored.
    typed: list[int] = Field(default_factory=list, sa_type=JSON)
    transcript: str | None = None
    # The numbers of the chat lines whose question recall answered.
    answered: list[int] = Field(default_factory=list, sa_type=JSON)
    recorded_at: datetime | None = None
    # How many of the transcript's questions have been looked up. None until it has been read once.
    questions: int | None = None
    reading_at: datetime | None = None
    # What went wrong in the reading, or was left out of the notes.
    trouble: str = ""
    # When the user had its brief or, once it is over, last saw its notes.
    told_at: datetime | None = None

    @property
    def recording(self) -> str | None:
        """Its file, if that is audio and not text."""
        return self.transcript if (self.transcript or "").rpartition(".")[2].lower() in RECORDING_SUFFIXES else None


class HeardLine(Row, table=True):
    """Masked words from a meeting's audio. They are kept only until its notes have been taken."""

    __tablename__ = "heard_line"

    meeting_id: int = Field(foreign_key="meeting.id", ondelete="CASCADE", index=True)
    # `microphone`, or the recording's name; and which of its lines this is.
    origin: str
    number: int
    time: str
    text: str


def heard_in(db: Db, meeting: int, most: int | None = None) -> list[HeardLine]:
    """The latest lines, oldest first."""
    query = select(HeardLine).where(HeardLine.meeting_id == meeting).order_by(col(HeardLine.id).desc())
    return list(db.exec(query.limit(most)))[::-1]


def meetings_in(db: Db, project: int | None, *states: str) -> list[Meeting]:
    """The earliest first."""
    query = select(Meeting).where(col(Meeting.state).in_(states)).order_by(col(Meeting.starts_at), col(Meeting.id))
    return list(db.exec(query if project is None else query.where(Meeting.project_id == project)))


def unfinished_meetings(db: Db, project: int) -> list[Meeting]:
    return meetings_in(db, project, *UNFINISHED)


def latest_meetings(db: Db, project: int, count: int, *conditions: Any) -> list[Meeting]:
    """Newest first."""
    query = select(Meeting).where(Meeting.project_id == project, *conditions)
    return list(db.exec(query.order_by(col(Meeting.ended_at).desc(), col(Meeting.id).desc()).limit(count)))


@cached_query(Meeting.state)
def running_meeting(db: Db, project: int) -> Meeting | None:
    return next(iter(meetings_in(db, project, "running")), None)


def takeover_ends(db: Db, project: int, at: datetime, now: datetime) -> datetime:
    """Until when a session that ended by itself `at` that time can be taken over. Meetings put that off."""
    later = or_(Meeting.state == "running", col(Meeting.ended_at) > at)
    held = select(Meeting).where(Meeting.project_id == project, col(Meeting.began_at).is_not(None), later)
    for meeting in db.exec(held.order_by(col(Meeting.began_at))):
        if meeting.began_at and meeting.began_at <= at + TAKEOVER:
            at = max(at, meeting.ended_at or min(now, meeting.ends_at or now))
    return at + TAKEOVER
