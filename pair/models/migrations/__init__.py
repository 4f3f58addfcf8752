"""The schema's history: numbered SQL files in this folder, applied in order.

A file that has been released is never edited. A change is a new file, and `PRAGMA user_version` counts those applied.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from pair.errors import PairError

SCRIPTS = sorted(Path(__file__).parent.glob("*.sql"))
VERSION = len(SCRIPTS)


def backups(file: Path) -> list[Path]:
    return sorted(file.parent.glob(f"{file.name}.v*.backup"))


def migrate(connection: sqlite3.Connection, file: Path, scripts: Sequence[Path] = SCRIPTS) -> None:
    """Bring the database up to date in one transaction, after making a copy of it."""
    if _version(connection, file, len(scripts)) == len(scripts):
        return
    connection.execute("PRAGMA journal_mode = wal")
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        # Another process may have migrated it while this one waited for the lock.
        version = _version(connection, file, len(scripts))
        if 0 < version < len(scripts):
            _back_up(file, file.with_name(f"{file.name}.v{version}.backup"))
        for script in scripts[version:]:
            for statement in _statements(script.read_text(encoding="utf-8")):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(scripts)}")


def _version(connection: sqlite3.Connection, file: Path, known: int) -> int:
    version, tables = connection.execute(
        "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    ).fetchone()
    if version > known:
        raise PairError(
            f"{file} was written by a newer Pair (format {version}; this one knows {known}). "
            "Upgrade Pair, or move the file away to start afresh."
        )
    if tables and version <= 0:
        raise PairError(f"{file} is not a database of Pair's. Move it away to start afresh.")
    return int(version)


def _back_up(file: Path, backup: Path) -> None:
    backup.touch(mode=0o600)
    with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(backup)) as copy:
        source.backup(copy)


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit first, and a migration must be all or nothing."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
