"""Stored notes, with what the next morning's pick-up needs."""

from datetime import datetime

from sqlalchemy import Column, Index
from sqlmodel import Field, col, select

from pair.models.database import Db
from pair.models.facts import FactSheet
from pair.models.note_body import Note
from pair.models.query_cache import cached_query
from pair.models.session import InSession
from pair.models.typed_json import TypedJson
from pair.place import Place


class StoredNote(InSession, table=True):
    __tablename__ = "note"
    __table_args__ = (Index("ix_note_latest", "project_id", "session_id"),)

    ended_at: datetime
    heading: str
    text: str = ""
    # The lines with the ids of the facts they cite, and those facts.
    body: Note = Field(sa_column=Column(TypedJson(Note), nullable=False))
    facts: FactSheet = Field(sa_column=Column(TypedJson(FactSheet), nullable=False))
    step: str = ""
    file: str | None
    line: int | None
    code: str = ""
    # The run that shows the red tests.
    run_id: int | None = Field(default=None, foreign_key="run.id", ondelete="SET NULL", index=True)
    debrief_id: int | None = None
    picked_up_at: datetime | None = None

    @property
    def place(self) -> Place | None:
        return Place(self.file, self.line) if self.file and self.line else None


@cached_query(StoredNote.session_id)
def last_note(db: Db, project: int) -> StoredNote | None:
    """That of the latest noted session, so one that was written late displaces no newer one."""
    query = select(StoredNote).where(StoredNote.project_id == project)
    return db.exec(query.order_by(col(StoredNote.session_id).desc()).limit(1)).first()
