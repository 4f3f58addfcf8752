"""Writing lines and knowledge. Everything here works inside the caller's transaction, and masks what it stores.

`family` is always `Project.family`. The queries are in `pair.models.entry`.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from pair.errors import PairError
from pair.models.database import Db
from pair.models.entry import (
    KNOWLEDGE,
    SHELF_BITS,
    SHELF_SIZE,
    Entry,
    connection_of,
    entry_by_id,
    knowledge_slots,
    project_slots,
    shelf_of,
    shelf_slots,
    stored_time,
)
from pair.privacy.cleaning import cleaned
from pair.search.terms import terms

# The columns that hold someone's words.
WORDED = ("text", "goal", "author", "quote", "commit", "section", "reason", "answer")
_SEARCHED = ("text", "reason", "answer", "quote", "commit", "section")
# FTS5 writes a segment for each statement, so a statement carries many rows.
_ROWS_A_STATEMENT = 256


@dataclass(frozen=True, kw_only=True)
class Draft:
    """An entry that is not stored yet. `Entry` describes the fields."""

    id: str
    kind: str
    session: str
    at: datetime
    text: str
    speaker: str | None = None
    goal: str | None = None
    author: str | None = None
    cites: Sequence[str] = ()
    quote: str | None = None
    commit: str | None = None
    section: str | None = None
    reason: str | None = None
    superseded_by: str | None = None
    answer: str | None = None
    closed_at: datetime | None = None


COLUMNS = (*(field.name for field in fields(Draft)), "terms", "length")
QUOTED_COLUMNS = ", ".join(f'"{name}"' for name in COLUMNS)
Row = dict[str, Any]


def session_key(db: Db, family: int, session_id: int) -> str:
    """The key of one of this database's own sessions. Its random part keeps it apart from any other machine's.

    Make the ids of the session's lines from it, such as `f"{key}:m{message.id}"`.
    """
    return f"{own_prefix(db, family)}{session_id}"


def own_prefix(db: Db, family: int) -> str:
    """How the keys of this database's own sessions begin, and so the ids of their lines."""
    connection = connection_of(db)
    _ensure_project_row(connection, family)
    (origin,) = connection.execute("SELECT origin FROM recall_project WHERE project_id = ?", (family,)).fetchone()
    return f"{origin}-"


def own_session_id(db: Db, family: int, key: str) -> int | None:
    """The reverse of `session_key`. None for a session that was imported."""
    number = key.rpartition("-")[2]
    return int(number) if number.isdecimal() and session_key(db, family, int(number)) == key else None


def knowledge_id(session: str, kind: str, text: str) -> str:
    """An id that is the same whenever the same words come from the same session, so that they are stored once."""
    said = " ".join([kind, *_clean(text).casefold().split()])
    return f"{session}:k{hashlib.sha256(said.encode()).hexdigest()[:10]}"


def add_lines(db: Db, family: int, lines: Iterable[Draft]) -> int:
    """Make chat lines, goals, notes, commits and tests searchable, and return how many were new.

    Blank lines and ids that are already here are skipped. Lines are neighbours in the order of their times.
    """
    rows = [as_row(line) for line in sorted(lines, key=lambda line: (line.session, line.at))]
    return insert(connection_of(db), family, [row for row in rows if row["text"]])


def add_knowledge(db: Db, family: int, draft: Draft) -> tuple[Entry, bool]:
    """The entry, which has its number now, and whether it is new. One whose id is already here is left as it is."""
    row = as_row(draft)
    if not row["text"]:
        raise PairError(f"A {draft.kind} needs some words.")
    added = insert(connection_of(db), family, [row])
    entry = entry_by_id(db, family, draft.id)
    assert entry is not None
    return entry, bool(added)


def supersede(db: Db, earlier: Entry, later: Entry) -> None:
    """Both stay readable, and `earlier` ranks below `later`."""
    if earlier.id == later.id:
        raise PairError("A decision cannot supersede itself.")
    earlier.superseded_by = later.id
    db.add(earlier)


def rewrite(db: Db, entry: Entry, draft: Draft) -> None:
    """Give a convention its new version: the words, time, author and citation of `draft`. Its id and number stay."""
    changes = {field.name: getattr(draft, field.name) for field in fields(Draft) if field.name not in ("id", "kind")}
    amend(db, entry, **{**changes, "cites": list(draft.cites)})


def close_question(db: Db, entry: Entry, answer: str, at: datetime) -> None:
    if entry.kind != "question":
        raise PairError(f"Entry {entry.number} is a {entry.kind}, and only a question can be closed.")
    amend(db, entry, answer=answer, closed_at=at)


def amend(db: Db, entry: Entry, **changes: Any) -> None:
    """Change fields of a piece of knowledge, such as the `commit` that came after a decision."""
    for name, value in changes.items():
        setattr(entry, name, _clean(value) if name in WORDED and value else value)
    entry.terms, entry.length = _indexed(getattr(entry, name) for name in _SEARCHED)
    db.add(entry)
    db.flush()


def as_row(draft: Draft) -> Row:
    """The values of COLUMNS. This is the slow part of storing, and it needs no lock."""
    row = dict(vars(draft))
    for name in WORDED:
        row[name] = (row[name] and _clean(row[name])) or None
    row["at"], row["closed_at"] = stored_time(draft.at), draft.closed_at and stored_time(draft.closed_at)
    row["cites"] = json.dumps(list(draft.cites)) if draft.cites else "[]"
    row["terms"], row["length"] = _indexed(row[name] for name in _SEARCHED)
    return row


def insert(connection: sqlite3.Connection, family: int, rows: Sequence[Row]) -> int:
    """Put the rows whose ids are new at the ends of their shelves, and return how many those were."""
    _ensure_project_row(connection, family)
    known = rows_with_ids(connection, family, [row["id"] for row in rows])
    new = list({row["id"]: row for row in rows if row["id"] not in known}.values())
    shelves: dict[str | None, list[Row]] = {}
    for row in new:
        shelves.setdefault(None if row["kind"] in KNOWLEDGE else row["session"], []).append(row)
    values = []
    for session, group in shelves.items():
        first = (
            _take_numbers(connection, family, len(group))
            if session is None
            else _next_free_slot(connection, family, group[0])
        )
        if first % SHELF_SIZE + len(group) >= SHELF_SIZE:
            raise PairError(f"A session's lines, and a project's knowledge, stop at {SHELF_SIZE - 2:,} entries.")
        values += [(slot, family, *(row[name] for name in COLUMNS)) for slot, row in enumerate(group, first)]
    marks = f"({', '.join('?' * (len(COLUMNS) + 2))})"
    for start in range(0, len(values), _ROWS_A_STATEMENT):
        some = values[start : start + _ROWS_A_STATEMENT]
        statement = f"INSERT INTO entry (slot, project_id, {QUOTED_COLUMNS}) VALUES {', '.join([marks] * len(some))}"
        connection.execute(statement, [value for row in some for value in row])
    return len(new)


def rows_with_ids(connection: sqlite3.Connection, family: int, ids: Sequence[str]) -> dict[str, Row]:
    query = f"SELECT {QUOTED_COLUMNS} FROM entry WHERE project_id = ? AND id IN (SELECT value FROM json_each(?))"
    rows = (dict(zip(COLUMNS, row, strict=True)) for row in connection.execute(query, (family, json.dumps(ids))))
    return {row["id"]: row for row in rows}


def replace(connection: sqlite3.Connection, family: int, row: Row) -> None:
    """Overwrite the piece of knowledge that has `row`'s id."""
    statement = (
        f"UPDATE entry SET ({QUOTED_COLUMNS}) = ({', '.join('?' * len(COLUMNS))}) WHERE project_id = ? AND id = ?"
    )
    connection.execute(statement, (*(row[name] for name in COLUMNS), family, row["id"]))


def _clean(text: str) -> str:
    return cleaned(text).strip()


def _indexed(texts: Iterable[str | None]) -> tuple[str, int]:
    found = terms("\n".join(filter(None, texts)))
    return " ".join(found), len(found)


def _ensure_project_row(connection: sqlite3.Connection, family: int) -> None:
    connection.execute("INSERT OR IGNORE INTO recall_project (project_id) VALUES (?)", (family,))


def _take_numbers(connection: sqlite3.Connection, family: int, count: int) -> int:
    """Take `count` numbers for knowledge, and return the slot of the first."""
    (last,) = connection.execute("SELECT last_number FROM recall_project WHERE project_id = ?", (family,)).fetchone()
    connection.execute("UPDATE recall_project SET last_number = ? WHERE project_id = ?", (last + count, family))
    return knowledge_slots(family)[0] + int(last) + 1


def _next_free_slot(connection: sqlite3.Connection, family: int, row: Row) -> int:
    """The first free slot on the shelf of `row`'s session, which is made if need be."""
    shelf = shelf_of(connection, family, row["session"])
    if shelf is not None:
        query = "SELECT max(slot) FROM entry WHERE slot BETWEEN ? AND ?"
        return int(connection.execute(query, shelf_slots(shelf)).fetchone()[0]) + 1
    lowest, highest = (slot >> SHELF_BITS for slot in project_slots(family))
    query = "SELECT max(shelf) FROM recall_session WHERE shelf BETWEEN ? AND ?"
    shelf = (connection.execute(query, (lowest, highest)).fetchone()[0] or lowest) + 1
    if shelf > highest:
        raise PairError(f"A project's memory stops at {SHELF_SIZE - 1:,} sessions.")
    connection.execute(
        "INSERT INTO recall_session (shelf, project_id, session, first_at, last_at) VALUES (?, ?, ?, ?, ?)",
        (shelf, family, row["session"], row["at"], row["at"]),
    )
    return shelf_slots(shelf)[0] + 1
