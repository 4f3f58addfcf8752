"""Importing a file: all of it is checked first, and then it is written in transactions too short to stall a session."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pair.errors import PairError
from pair.models import database
from pair.models.entry import KNOWLEDGE
from pair.search import store
from pair.search.store import COLUMNS, QUOTED_COLUMNS, Draft, Row

# How long a transaction should hold the write lock.
_HOLD_SECONDS = 0.015
# SQLite has no queue: a waiting writer looks again at gaps that grow from 1 to 25 ms. The pause outlasts them.
_PAUSE_SECONDS = 0.026
# Batches are multiples of the fewest, since each size is another statement to compile and keep.
_FEWEST_ROWS, _MOST_ROWS = 32, 2048
_BATCH_CHARS = 400_000
_BUSY_SECONDS = 30.0


@dataclass
class Outcome:
    added: int = 0
    # Knowledge that the file has seen superseded, closed or rewritten.
    updated: int = 0
    # Entries that were not taken, because their ids belong to other words here.
    conflicts: int = 0
    known: int = 0


@dataclass(frozen=True)
class Checked:
    """A whole file's entries, masked, in a temporary database that has no name and goes when it is closed."""

    staging: sqlite3.Connection
    count: int

    def rows(self) -> Iterator[Row]:
        """Sessions oldest first, each in the order of its times, and then the knowledge in the file's order."""
        self.staging.execute("CREATE INDEX by_session ON staged (lasting, session, at)")
        query = "SELECT session, text FROM staged WHERE kind = 'goal' AND session = ? AND lasting = 0 ORDER BY at DESC"
        sessions = "SELECT session FROM staged WHERE lasting = 0 GROUP BY session ORDER BY min(at), min(line)"
        for (session,) in self.staging.execute(sessions):
            goal = self.staging.execute(query, (session,)).fetchone()
            for row in self._select("lasting = 0 AND session = ? ORDER BY at, line", session):
                yield {**row, "goal": goal[1]} if goal and not row["goal"] else row
        yield from self._select("lasting = 1 ORDER BY line")

    def _select(self, condition: str, *values: str) -> Iterator[Row]:
        for row in self.staging.execute(f"SELECT {QUOTED_COLUMNS} FROM staged WHERE {condition}", values):
            yield dict(zip(COLUMNS, row, strict=True))


@contextmanager
def checked(lines: Iterable[tuple[int, Draft]], origin: str) -> Iterator[Checked]:
    """Read all of `lines`, without touching Pair's database."""
    with closing(sqlite3.connect("")) as staging:
        staging.execute("PRAGMA journal_mode = off")
        staging.execute(f"CREATE TABLE staged (line INTEGER PRIMARY KEY, lasting, {QUOTED_COLUMNS}, UNIQUE (id))")
        try:
            count = sum(_stage(staging, number, draft, origin) for number, draft in lines)
        except sqlite3.DatabaseError as error:
            raise PairError(f"Cannot keep a temporary copy of {origin}: {error}. Nothing was imported.") from error
        except PairError as error:
            raise PairError(f"{error} Nothing was imported.") from error
        yield Checked(staging, count)


def write(file: Path, family: int, entries: Checked, progress: Callable[[int], object]) -> Outcome:
    """Add what is new. If this is interrupted, doing it again adds the rest. `progress` is told each batch's size."""
    outcome, rows, size = Outcome(), entries.rows(), _FEWEST_ROWS
    with closing(database.connect(file, _BUSY_SECONDS)) as connection:
        connection.execute("PRAGMA wal_autocheckpoint = 0")
        released = 0.0
        try:
            while batch := _take(rows, size):
                progress(len(batch))
                if not (batch := _unknown(connection, family, batch, outcome)):
                    size = min(2 * size, _MOST_ROWS)
                    continue
                time.sleep(max(0.0, released + _PAUSE_SECONDS - time.monotonic()))
                connection.execute("BEGIN IMMEDIATE")
                began = time.monotonic()
                with connection:
                    outcome.added += store.insert(connection, family, batch)
                released = time.monotonic()
                # Now, outside the lock, so that copying the log into the file never falls to the daemon's commit.
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
                fitting = int(len(batch) * _HOLD_SECONDS / max(released - began, 1e-4))
                size = max(_FEWEST_ROWS, min(fitting - fitting % _FEWEST_ROWS, 2 * size, _MOST_ROWS))
        except sqlite3.DatabaseError as error:
            raise PairError(f"{database.explain(error, file)} Import the file again to add the rest.") from error
    return outcome


def _stage(staging: sqlite3.Connection, number: int, draft: Draft, origin: str) -> bool:
    """False for a line that repeats an earlier one."""
    row = store.as_row(draft)
    if not row["text"]:
        raise PairError(f'{origin}, line {number}: "text" is blank.')
    values = tuple(row[name] for name in COLUMNS)
    statement = f"INSERT OR IGNORE INTO staged VALUES (?, ?{', ?' * len(COLUMNS)})"
    if staging.execute(statement, (number, draft.kind in KNOWLEDGE, *values)).rowcount:
        return True
    first = staging.execute(f"SELECT line, {QUOTED_COLUMNS} FROM staged WHERE id = ?", (draft.id,)).fetchone()
    if first[1:] != values:
        raise PairError(f'{origin}, line {number}: the id "{draft.id}" is already used on line {first[0]}.')
    return False


def _take(rows: Iterator[Row], size: int) -> list[Row]:
    batch, chars = [], 0
    for row in islice(rows, size):
        batch.append(row)
        chars += len(row["text"])
        if chars > _BATCH_CHARS:
            break
    return batch


def _unknown(connection: sqlite3.Connection, family: int, batch: list[Row], outcome: Outcome) -> list[Row]:
    """The rows whose ids are new. The others are counted, and knowledge among them is brought up to date."""
    here = store.rows_with_ids(connection, family, [row["id"] for row in batch])
    for theirs in batch:
        if (ours := here.get(theirs["id"])) is None:
            continue
        if _is_later_version(theirs, ours):
            store.replace(connection, family, theirs)
            outcome.updated += 1
        elif ours["kind"] == theirs["kind"] and (ours["text"] == theirs["text"] or _is_later_version(ours, theirs)):
            outcome.known += 1
        else:
            outcome.conflicts += 1
    return [row for row in batch if row["id"] not in here]


def _is_later_version(one: Row, other: Row) -> bool:
    """Knowledge only moves forward, so an old export reopens nothing."""
    if one["kind"] != other["kind"] or one["kind"] not in KNOWLEDGE:
        return False
    if one["kind"] == "convention":
        return bool(one["at"] > other["at"])
    return one["text"] == other["text"] and any(one[end] and not other[end] for end in ("superseded_by", "closed_at"))
