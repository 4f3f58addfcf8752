"""Opening sessions.sqlite: private, migrated, and never overwritten when it is damaged or from a newer Pair."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path

from sqlalchemy import Connection, event
from sqlalchemy.exc import DatabaseError
from sqlalchemy.pool import NullPool
from sqlmodel import Session as Db
from sqlmodel import create_engine

from pair import paths
from pair.errors import PairError
from pair.models import migrations
from pair.models.background_writes import ahead_of_background

__all__ = ["Db", "close", "connect", "explain", "explained", "reading", "writer"]

_BUSY_SECONDS = 2.0
_LARGE_BYTES = 4 * 1024 * 1024
_STORAGE_FAULTS = tuple(
    f"SQLITE_{name}" for name in ("BUSY", "LOCKED", "FULL", "IOERR", "READONLY", "CANTOPEN", "CORRUPT", "NOTADB")
)
_PRAGMAS = (
    "synchronous = normal",
    "foreign_keys = on",
    "secure_delete = on",
    # A checkpoint syncs the disk within some event's commit. The default of 1,000 pages makes that too common.
    "wal_autocheckpoint = 5000",
)


def connect(file: Path, busy_seconds: float = _BUSY_SECONDS) -> sqlite3.Connection:
    """A connection to the current schema that opens no transaction by itself."""
    paths.private_folder(file.parent)
    # SQLite gives the write-ahead log the mode of the database.
    if not file.exists():
        file.touch(mode=0o600)
    connection = sqlite3.connect(file, timeout=busy_seconds, isolation_level=None, check_same_thread=False)
    try:
        migrations.migrate(connection, file)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except sqlite3.DatabaseError as error:
        connection.close()
        raise PairError(explain(error, file)) from error
    except PairError:
        connection.close()
        raise
    return connection


def writer(file: Path) -> Db:
    """The engine's handle. It takes the write lock up front, since a reader that turns writer can fail at once."""
    # It lives all day and reads little at a time, so its cache is a quarter of the usual 2 MB.
    return _open(file, "BEGIN IMMEDIATE", "cache_size = -512")


@contextmanager
def reading(file: Path) -> Iterator[Db]:
    """One consistent view, with or without a daemon."""
    db = _open(file, "BEGIN")
    try:
        with explained(file):
            yield db
    finally:
        close(db)


@contextmanager
def explained(file: Path) -> Iterator[None]:
    """Turns a storage error into a PairError."""
    try:
        yield
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise PairError(explain(error, file)) from error


def empty_log(db: Db) -> None:
    """Closing does this too, but not for a file that was moved. Its log would then spoil the file's successor."""
    connection = db.get_bind()
    assert isinstance(connection, Connection)
    with suppress(sqlite3.DatabaseError):
        connection.connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def close(db: Db) -> None:
    connection = db.get_bind()
    db.close()
    assert isinstance(connection, Connection)
    connection.close()


def is_large(file: Path) -> bool:
    """Whether reading every row takes long enough to be noticed."""
    return file.stat().st_size > _LARGE_BYTES


def is_storage_fault(error: BaseException) -> bool:
    """Whether the file or the disk is at fault, and not the statement."""
    return _name(error).startswith(_STORAGE_FAULTS)


def log_failure(log: logging.Logger, what: str, error: BaseException) -> None:
    """Log that `what` went wrong. Only a bug gets a traceback, and not a locked file or a full disk."""
    log.error("%s: %s", what, error, exc_info=None if is_storage_fault(error) else error)


def is_damage(error: BaseException) -> bool:
    return _name(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _name(error: BaseException) -> str:
    return getattr(getattr(error, "orig", error), "sqlite_errorname", "")


def damaged(file: Path, how: object) -> str:
    return (
        f"{file} is damaged ({how}), and Pair has left it as it is. "
        "Move it away to start afresh, or put a backup in its place."
    )


def explain(error: BaseException, file: Path) -> str:
    """A storage error, with the file's name and the way out."""
    name, error = _name(error), getattr(error, "orig", error)
    if is_damage(error):
        return damaged(file, error)
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return f"{file} is locked by another program. Close that program and try again."
    if name.startswith("SQLITE_FULL"):
        return f"The disk that holds {file} is full."
    return f"Cannot use {file}: {error}."


# One SQLAlchemy engine serves every file and thread, since each engine compiles every statement anew.
_handed_over: ContextVar[sqlite3.Connection] = ContextVar("connection")
_engine = create_engine("sqlite://", creator=_handed_over.get, poolclass=NullPool, hide_parameters=True)


@event.listens_for(_engine, "begin")
def _begin(opened: Connection) -> None:
    statement = opened.get_execution_options()["begin"]
    with nullcontext() if statement == "BEGIN" else ahead_of_background():
        opened.exec_driver_sql(statement)


def _open(file: Path, begin: str, *pragmas: str) -> Db:
    connection = connect(file)
    for pragma in pragmas:
        connection.execute(f"PRAGMA {pragma}")
    token = _handed_over.set(connection)
    try:
        return Db(_engine.connect().execution_options(begin=begin), expire_on_commit=False)
    finally:
        _handed_over.reset(token)
