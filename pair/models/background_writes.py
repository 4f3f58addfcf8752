"""Long writes in a thread, such as rewriting the database, that give way whenever the engine has an event to store.

SQLite has one writer at a time. So such a statement is broken off, and run again until it meets a pause long enough.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

Values = tuple[object, ...] | Mapping[str, object]

# A statement may keep the engine waiting this long, so that in a small database it finishes at the first try.
_GRACE_SECONDS = 0.02
_PAUSE_SECONDS = 0.5
_STEPS_BETWEEN_LOOKS = 1000

_engine_waits = threading.Event()
_statement_runs = threading.Lock()


@contextmanager
def ahead_of_background() -> Iterator[None]:
    """The engine takes SQLite's write lock inside this."""
    _engine_waits.set()
    with _statement_runs:
        _engine_waits.clear()
        yield


def execute(connection: sqlite3.Connection, statement: str, values: Values = ()) -> list[tuple[int, ...]]:
    """Run `statement` to its end, however often it has to give way. Call it from a thread."""
    while (rows := _try(connection, statement, values)) is None:
        time.sleep(_PAUSE_SECONDS)
    return rows


def _try(connection: sqlite3.Connection, statement: str, values: Values) -> list[tuple[int, ...]] | None:
    with _statement_runs:
        grace_ends = time.monotonic() + _GRACE_SECONDS
        connection.set_progress_handler(
            lambda: _engine_waits.is_set() and time.monotonic() > grace_ends, _STEPS_BETWEEN_LOOKS
        )
        try:
            return connection.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_INTERRUPT":
                raise
            return None
        finally:
            connection.set_progress_handler(None, 0)
