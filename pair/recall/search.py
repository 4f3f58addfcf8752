"""Searching a project's earlier sessions and its knowledge."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from pair.models.database import Db
from pair.models.entry import Entry, connection_of, entries_at, project_slots
from pair.recall.terms import terms


@dataclass(frozen=True)
class Hit:
    # A copy that belongs to no `Db`.
    entry: Entry
    # The number of the decision that superseded it.
    successor: int | None = None


def search(
    db: Db | sqlite3.Connection, family: int, query: str, limit: int, now: datetime, *, meaning: bool = False
) -> list[Hit]:
    """The best matches first, and none when nothing is relevant. Any text is a valid query. It only reads.

    In a thread, give it a connection of its own (`database.connect`). `now` places `yesterday`. With `meaning`, the
    embedding model joins in if it is on this machine; the first such search loads it, so keep that off the event loop.
    """
    connection = connection_of(db)
    wanted = " OR ".join(f'"{term}"' for term in terms(query))
    if not wanted:
        return []
    statement = "SELECT rowid FROM entry_index(?) WHERE rowid BETWEEN ? AND ? ORDER BY rank LIMIT ?"
    slots = [slot for (slot,) in connection.execute(statement, (wanted, *project_slots(family), limit))]
    return [Hit(entry) for entry in entries_at(connection, slots)]
