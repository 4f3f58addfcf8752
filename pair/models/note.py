"""Stored notes, with what the next morning's pick-up needs."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Column, Index
from sqlmodel import Field, col, select

from pair.models.database import Db
from pair.models.facts import FactSheet
from pair.models.note_body import Note
from pair.models.query_cache import cached_query
from pair.models.session import InSession, current_branch
from pair.models.typed_json import TypedJson
from pair.place import Place
from pair.privacy.cleaning import cleaned
from pair.wire import Role


class StoredNote(InSession, table=True):
    __tablename__ = "note"
    __table_args__ = (Index("ix_note_latest", "project_id", "session_id"),)

    branch: str | None = None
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

    @property
    def goal(self) -> str | None:
        return next((fact.subject for fact in self.facts.of("goal")), None)

    @property
    def leaves_work(self) -> bool:
        """False when its first step only says where to go on, since nothing was open or left to commit."""
        first = self.body.first
        kinds = {fact.kind for fact in self.facts.facts if fact.id in first.cites}
        return first.by_user or first.by_model or not kinds <= {"last_edit", "cursor"}

    def set_body(self, note: Note) -> None:
        self.text, self.step, self.body = cleaned(str(note)), cleaned(note.first.text), note


def with_roles(heading: str, *parts: StoredNote | Note | str | None) -> tuple[str, list[Role]]:
    """The text of a message that shows notes and words about them, and what each of its lines is."""
    texts: list[str] = [heading]
    roles: list[Role] = ["heading"]
    for part in filter(None, parts):
        texts.append(part.text if isinstance(part, StoredNote) else str(part))
        body = part.body if isinstance(part, StoredNote) else part
        roles += body.roles if isinstance(body, Note) else ["aside" for _ in body.split("\n")]
    return "\n".join(texts), roles


def last_note(db: Db, project: int, branch: str | None = None) -> StoredNote | None:
    """The latest on `branch`, by default the one that is checked out. If that has none, the project's latest."""
    branch = branch or current_branch(db, project)
    return (note_on(db, project, branch) if branch else None) or note_on(db, project, None)


@cached_query(StoredNote.session_id)
def note_on(db: Db, project: int, branch: str | None) -> StoredNote | None:
    """The latest on `branch`, or with None on any. One that was written late displaces no later session's."""
    query = select(StoredNote).where(StoredNote.project_id == project)
    query = query.where(StoredNote.branch == branch) if branch else query
    return db.exec(query.order_by(col(StoredNote.session_id).desc(), col(StoredNote.id).desc()).limit(1)).first()


def notes_of(db: Db, sessions: Iterable[int]) -> list[StoredNote]:
    """Oldest first. A session has one for each branch that it worked on."""
    query = select(StoredNote).where(col(StoredNote.session_id).in_(list(sessions)))
    return list(db.exec(query.order_by(col(StoredNote.id))))


def has_notes_on_several_branches(db: Db, project: int) -> bool:
    query = select(StoredNote.branch).where(StoredNote.project_id == project).distinct().limit(2)
    return len(db.exec(query).all()) > 1
