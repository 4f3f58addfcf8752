"""All that recall can find: the lines of earlier sessions, and knowledge.

An entry's primary key, its slot, packs three numbers: the project's family, a shelf and a position. Each session has a
shelf with its lines in order, and shelf 0 holds the knowledge, each entry at its number. So a project, a session and a
line's neighbours are ranges of slots, which the table and the full-text index both seek without a join.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, get_args

from sqlmodel import JSON, Field, SQLModel, col, select

from pair.models.database import Db

LineKind = Literal["chat", "goal", "note", "commit", "test", "change", "error", "plan", "finding", "attempt", "run"]
KnowledgeKind = Literal["decision", "rejection", "constraint", "convention", "question"]
KNOWLEDGE: tuple[str, ...] = get_args(KnowledgeKind)

# The triggers of 0002_recall.sql shift by the same number.
SHELF_BITS = 22
SHELF_SIZE = 1 << SHELF_BITS


class Entry(SQLModel, table=True):
    """Read freely, and write only through `pair.search.store`, which masks the text and keeps `terms` true."""

    __table_args__ = ({"info": {"own_migration": True}},)

    slot: int = Field(default=None, primary_key=True)
    # `Project.family`, so that worktrees share their entries.
    project_id: int = Field(foreign_key="project.id", ondelete="CASCADE")
    # Public, and unique in the project.
    id: str
    kind: str
    session: str
    at: datetime
    # What the index holds of it, and how many terms that is.
    length: int = 0
    terms: str = ""
    # `you` or `pair`.
    speaker: str | None = None
    text: str
    # The session's goal.
    goal: str | None = None

    author: str | None = None
    # Ids of entries. They need not be here: shared knowledge travels without its chat.
    cites: list[str] = Field(default_factory=list, sa_type=JSON)
    quote: str | None = None
    commit: str | None = None
    section: str | None = None
    reason: str | None = None
    # The id of the later decision.
    superseded_by: str | None = None
    answer: str | None = None
    closed_at: datetime | None = None

    @property
    def number(self) -> int | None:
        """What users type for a piece of knowledge. A forgotten one's number is never given again."""
        return self.slot % SHELF_SIZE if self.kind in KNOWLEDGE else None

    @property
    def paragraph(self) -> str:
        """The text, with a rejection's reason or a question's answer."""
        reason = f"Reason: {self.reason}" if self.reason and self.reason not in self.text else ""
        answer = f"Answer: {self.answer}" if self.answer else ""
        return " — ".join(filter(None, (self.text, reason, answer)))


def project_slots(family: int) -> tuple[int, int]:
    """The first and the last."""
    return family << 2 * SHELF_BITS, ((family + 1) << 2 * SHELF_BITS) - 1


def shelf_slots(shelf: int) -> tuple[int, int]:
    return shelf << SHELF_BITS, ((shelf + 1) << SHELF_BITS) - 1


def knowledge_slots(family: int) -> tuple[int, int]:
    return shelf_slots(family << SHELF_BITS)


def stored_time(at: datetime) -> str:
    """As SQLModel writes a time, for statements that go past it."""
    return at.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "microseconds")


def connection_of(db: Db | sqlite3.Connection) -> sqlite3.Connection:
    """SQLite's own connection, inside `db`'s transaction. The ORM is too slow for ranking and for bulk writes."""
    if isinstance(db, sqlite3.Connection):
        return db
    db.flush()
    connection = db.connection().connection.driver_connection
    assert isinstance(connection, sqlite3.Connection)
    return connection


def entry_by_id(db: Db, family: int, entry_id: str) -> Entry | None:
    return db.exec(select(Entry).where(Entry.project_id == family, Entry.id == entry_id)).first()


def entry_by_number(db: Db, family: int, number: int) -> Entry | None:
    return db.get(Entry, knowledge_slots(family)[0] + number) if 0 < number < SHELF_SIZE else None


def cited_by(db: Db, entry: Entry) -> list[Entry]:
    """The entries that `entry` cites, as far as they are here."""
    return [cited for cite in entry.cites if (cited := entry_by_id(db, entry.project_id, cite))]


def knowledge(db: Db, family: int, *kinds: str) -> list[Entry]:
    """By number, with superseded decisions and closed questions. With no `kinds`, all five."""
    return _entries(db, knowledge_slots(family), col(Entry.kind).in_(kinds or KNOWLEDGE))


def open_questions(db: Db, family: int) -> list[Entry]:
    return _entries(db, knowledge_slots(family), Entry.kind == "question", col(Entry.closed_at).is_(None))


def shelf_of(db: Db | sqlite3.Connection, family: int, session: str) -> int | None:
    query = "SELECT shelf FROM recall_session WHERE project_id = ? AND session = ?"
    found = connection_of(db).execute(query, (family, session)).fetchone()
    return found[0] if found else None


def lines_of(db: Db, family: int, session: str) -> list[Entry]:
    """A session's lines in order, without its knowledge."""
    shelf = shelf_of(db, family, session)
    return _entries(db, shelf_slots(shelf)) if shelf else []


def entries_at(connection: sqlite3.Connection, slots: Sequence[int]) -> list[Entry]:
    """Copies that belong to no `Db`, so they can leave the thread that read them."""
    query = "SELECT entry.* FROM json_each(?) AS wanted JOIN entry ON slot = wanted.value ORDER BY wanted.key"
    rows = connection.execute(query, (json.dumps(slots),))
    return [_copy(zip((column[0] for column in rows.description), row, strict=True)) for row in rows]


def _copy(columns: Iterable[tuple[str, Any]]) -> Entry:
    fields = dict(columns)
    for name in ("at", "closed_at"):
        fields[name] = fields[name] and datetime.fromisoformat(fields[name]).replace(tzinfo=UTC)
    return Entry(**{**fields, "cites": json.loads(fields["cites"])})


def _entries(db: Db, slots: tuple[int, int], *conditions: Any) -> list[Entry]:
    return list(db.exec(select(Entry).where(col(Entry.slot).between(*slots), *conditions).order_by(col(Entry.slot))))
