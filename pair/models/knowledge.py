"""What surrounds the entries of recall: where they were shown, chats to distil, proposals and forgettings."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import JSON, Field, col, or_, select

from pair.models.database import Db
from pair.models.entry import Entry
from pair.models.machine import NumberedRow, Row, Stateful
from pair.models.project import Project
from pair.models.session import InSession


class Recollection(Row, table=True):
    """Entries were shown, on a card or for an answer. What showed them is never indexed, and is forgotten with them."""

    session_id: int | None = Field(default=None, foreign_key="session.id", ondelete="CASCADE", index=True)
    query: str = ""
    entries: list[str] = Field(sa_type=JSON)
    message_id: int | None = None
    answer_id: int | None = None


class Wording(Row, table=True):
    """Words that a piece of knowledge had before it was rewritten, by which forgetting it finds their copies."""

    slot: int = Field(foreign_key="entry.slot", ondelete="CASCADE", index=True)
    text: str
    quote: str | None = None


class Distillation(InSession, Stateful, table=True):
    state: str = Field(default="", index=True)
    attempts: int = 0
    attempted_at: datetime | None = None


class Proposal(NumberedRow, table=True):
    """A piece of knowledge that another agent would like kept, or that was found in a meeting."""

    kind: str
    text: str
    reason: str | None = None
    proposed_at: datetime
    # For one from a meeting: the line of its record, and the words there.
    meeting_id: int | None = Field(default=None, foreign_key="meeting.id", ondelete="CASCADE", index=True)
    source: str = ""
    quote: str = ""
    # The entry that it became.
    slot: int | None = Field(default=None, foreign_key="entry.slot", ondelete="SET NULL", index=True)


class Forgetting(Stateful, table=True):
    """Rows have been deleted, and their bytes have yet to go."""

    # What went, in words that repeat none of it.
    summary: str
    attempted_at: datetime | None = None


def family_of(db: Db, project: int) -> int:
    return db.get_one(Project, project).family


def members_of(db: Db, family: int) -> list[int]:
    """The main checkout and its worktrees."""
    return list(db.exec(select(Project.id).where(or_(Project.id == family, Project.main_id == family))))


def recalled_answers(db: Db, session: int) -> set[int | None]:
    return set(
        db.exec(
            select(Recollection.answer_id).where(Recollection.session_id == session, col(Recollection.entries) != [])
        )
    )


def wordings_of(db: Db, entries: Sequence[Entry]) -> list[Wording]:
    slots = [entry.slot for entry in entries if entry.number]
    return list(db.exec(select(Wording).where(col(Wording.slot).in_(slots))))


def distillation_of(db: Db, session: int) -> Distillation | None:
    return db.exec(select(Distillation).where(Distillation.session_id == session)).first()


def pending_distillations(db: Db, project: int | None = None) -> list[Distillation]:
    query = select(Distillation).where(col(Distillation.state).in_(("waiting", "reading")))
    return [found for found in db.exec(query) if project in (None, found.project_id)]


def waiting_proposals(db: Db, project: int) -> list[Proposal]:
    query = select(Proposal).where(Proposal.project_id == project, Proposal.state == "waiting")
    return list(db.exec(query.order_by(col(Proposal.number))))


def pending_forgettings(db: Db, project: int | None = None) -> list[Forgetting]:
    query = select(Forgetting).where(Forgetting.state != "scrubbed")
    return [found for found in db.exec(query) if project in (None, found.project_id)]
