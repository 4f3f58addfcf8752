"""Finding damage in the middle of the database before the daemon writes to it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from pair.errors import PairError
from pair.models.database import damaged, is_damage

# The check reads the whole file, which above this would hold up every start.
_ALWAYS_CHECKED_BYTES = 16 * 1024 * 1024


def suspect(file: Path) -> None:
    """Have the next start check the file, whatever its size."""
    _mark(file).touch(mode=0o600)


def check(file: Path) -> None:
    if file.exists() and (file.stat().st_size <= _ALWAYS_CHECKED_BYTES or _mark(file).exists()):
        try:
            with closing(sqlite3.connect(file)) as connection:
                connection.execute("PRAGMA cache_size = -256")
                (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                # Opening the file meets that trouble again, and names it.
                return
            verdict = str(error)
        if verdict != "ok":
            raise PairError(damaged(file, verdict.splitlines()[-1]))
    _mark(file).unlink(missing_ok=True)


def _mark(file: Path) -> Path:
    return file.with_name("check-database")
