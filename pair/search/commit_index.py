"""Keeping recall's copy of git's history in step with the repository, and forgetting from it.

The copy holds what the local branches and HEAD reach. So a commit that a rebase replaced leaves it.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from pair.errors import PairError
from pair.git.runner import GitError, git_blocking
from pair.limits import HISTORY_COMMITS
from pair.models import background_writes, database
from pair.models.entry import stored_time
from pair.processes.child import ChildFailedError, in_child
from pair.search.commit_reading import CommitRow, read_commits

T = TypeVar("T")

_SLOT_BITS = 32

_READ_AT_ONCE, _WRITTEN_AT_ONCE = 500, 50
_READ_SECONDS = 120
_BUSY_SECONDS = 30.0
_VALUES = ", ".join(f"json_extract(value, '$[{at}]')" for at in range(len(CommitRow._fields)))
# The check for what is forgotten is part of the statement, since the user may forget while the history is read.
_INSERT = f"""INSERT OR IGNORE INTO recall_commit (slot, project_id, {", ".join(CommitRow._fields)})
    SELECT last + 1 + key, :family, {_VALUES} FROM json_each(:rows),
        (SELECT coalesce(max(slot), :first) AS last FROM recall_commit WHERE slot BETWEEN :first AND :last)
    WHERE NOT EXISTS (SELECT 1 FROM recall_forgotten_commit
        WHERE project_id = :family AND identity IN (json_extract(value, '$[0]'), json_extract(value, '$[1]')))
    AND json_extract(value, '$[2]') > (SELECT history_from FROM recall_project WHERE project_id = :family)"""
_DELETE = "DELETE FROM recall_commit WHERE project_id = :family AND hash IN (SELECT value FROM json_each(:rows))"


def commit_slots(family: int) -> tuple[int, int]:
    """The first and the last."""
    return family << _SLOT_BITS, ((family + 1) << _SLOT_BITS) - 1


def catch_up(file: Path, family: int, root: Path) -> Iterator[int]:
    """Bring the copy up to date, newest commits first, and yield how many were read after each batch.

    Slow, so run it in a thread. It can be stopped at any yield, and the next call goes on from there.
    """
    try:
        tips = git_blocking(root, "rev-parse", "--branches", "HEAD", "--").split()[:-1]
    except GitError:
        return  # A project need not be a repository, or have a commit.
    digest = hashlib.sha256(" ".join(sorted({*tips})).encode()).hexdigest()
    first, last = commit_slots(family)
    with closing(database.connect(file, _BUSY_SECONDS)) as connection, database.explained(file):
        query = "SELECT history_tips, history_from FROM recall_project WHERE project_id = ?"
        read_at, since = connection.execute(query, (family,)).fetchone() or ("", "")
        if read_at == digest:
            return
        connection.execute("PRAGMA wal_autocheckpoint = 0")
        write = partial(background_writes.execute, connection)
        write("INSERT OR IGNORE INTO recall_project (project_id) VALUES (?)", (family,))
        # A monorepo's package has only the commits that touch it.
        within = [] if (root / ".git").exists() else ["."]
        bounds = [f"-n{HISTORY_COMMITS}", *([f"--since={since} +0000"] if since else [])]
        reached = git_blocking(root, "rev-list", "--no-merges", *bounds, "--branches", "HEAD", "--", *within).split()
        known = {row[0] for row in connection.execute("SELECT hash FROM recall_commit WHERE project_id = ?", (family,))}
        named = {"family": family, "first": first, "last": last}
        for gone in _batches(list(known.difference(reached)), _WRITTEN_AT_ONCE):
            write(_DELETE, {**named, "rows": json.dumps(gone)})
        for hashes in _batches([commit for commit in reached if commit not in known], _READ_AT_ONCE):
            for rows in _batches(_read(root, hashes), _WRITTEN_AT_ONCE):
                write(_INSERT, {**named, "rows": json.dumps(rows)})
            # Here, so that copying the log into the file never falls to an event's commit.
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            yield len(hashes)
        write("UPDATE recall_project SET history_tips = ? WHERE project_id = ?", (digest, family))


def _read(root: Path, hashes: list[str]) -> list[CommitRow]:
    if len(hashes) < _WRITTEN_AT_ONCE:
        return read_commits(root, hashes)
    try:
        return in_child(partial(read_commits, root, hashes), _READ_SECONDS)
    except ChildFailedError as error:
        raise PairError(f"Cannot read the history of {root}.") from error


def _batches(items: list[T], size: int) -> Iterator[list[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def forget_commits(
    connection: sqlite3.Connection, family: int, messages: Mapping[str, str], words: Sequence[str]
) -> None:
    """Forget for good the commits with the subject of one of `messages`, and those whose message holds `words`.

    `messages` are by hash, which keeps out a commit that has not been read yet.
    """
    connection.executemany(
        "INSERT OR IGNORE INTO recall_forgotten_commit VALUES (?, ?)", [(family, one) for one in messages]
    )
    subjects = json.dumps([message.partition("\n")[0] for message in messages.values()])
    chosen = "project_id = ? AND (subject IN (SELECT value FROM json_each(?))"
    chosen += " OR instr(lower(subject || ' ' || replace(body, char(10), ' ')), lower(?))" * len(words) + ")"
    values = (family, subjects, *(" ".join(one.split()) for one in words))
    remember = "INSERT OR IGNORE INTO recall_forgotten_commit SELECT project_id, identity FROM recall_commit"
    if connection.execute(f"{remember} WHERE {chosen}", values).rowcount:
        connection.execute(f"DELETE FROM recall_commit WHERE {chosen}", values)


def forget_history(connection: sqlite3.Connection, family: int, now: datetime) -> None:
    """Forget every commit so far. Later ones are read as before."""
    connection.execute("DELETE FROM recall_commit WHERE project_id = ?", (family,))
    connection.execute("INSERT OR IGNORE INTO recall_project (project_id) VALUES (?)", (family,))
    connection.execute("UPDATE recall_project SET history_from = ? WHERE project_id = ?", (stored_time(now), family))


def allow_history(connection: sqlite3.Connection, family: int) -> None:
    """Undo `forget_history`. Commits that were forgotten one by one stay so."""
    connection.execute("UPDATE recall_project SET history_from = '', history_tips = '' WHERE project_id = ?", (family,))
