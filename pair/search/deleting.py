"""Forgetting: first the rows, inside the caller's transaction, and after its commit `scrub` for the bytes.

These know only recall's own rows. The messages, notes and goals that the entries were made from are the caller's to
delete, in the same transaction.
"""

import sqlite3
import threading
from collections.abc import Collection
from contextlib import closing
from datetime import datetime
from pathlib import Path

from sqlmodel import col, delete, update

from pair.errors import PairError
from pair.models import background_writes, database, migrations
from pair.models.database import Db
from pair.models.entry import (
    KNOWLEDGE,
    Entry,
    cited_by,
    connection_of,
    knowledge,
    lines_of,
    project_slots,
    shelf_of,
    shelf_slots,
)
from pair.phrasing import folded
from pair.search.commit_index import forget_commits, forget_history
from pair.search.commit_search import HISTORY
from pair.search.store import amend

_SCRUB_BUSY_SECONDS = 30.0
_REWRITE = (
    # A checkpoint within a statement's commit would keep the engine waiting.
    "PRAGMA wal_autocheckpoint = 0",
    # FTS5 keeps a deleted term until it merges segments, and it leaves a lone segment alone: add two more.
    "INSERT INTO entry_index (rowid, terms) VALUES (0, '0')",
    "INSERT INTO entry_index (entry_index, rowid, terms) VALUES ('delete', 0, '0')",
    "INSERT INTO entry_index (entry_index) VALUES ('optimize')",
    "INSERT INTO recall_commit_index (rowid, subject_terms) VALUES (0, '0')",
    "INSERT INTO recall_commit_index (recall_commit_index, rowid, subject_terms) VALUES ('delete', 0, '0')",
    "INSERT INTO recall_commit_index (recall_commit_index) VALUES ('optimize')",
    # `secure_delete` misses the copies that a row leaves behind when it moves between pages.
    "VACUUM",
)

_one_scrub = threading.Lock()


def forget_entry(db: Db, entry: Entry) -> list[Entry]:
    """Forget `entry` and what repeats it, and return all that went, `entry` first.

    With a piece of knowledge go the cited lines that hold its words or its quote. With a line goes the knowledge that
    cites nothing else; knowledge with other sources loses the citation, and its quote if that came from the line.
    """
    if entry.kind in KNOWLEDGE:
        said = [words for words in (entry.text, entry.quote) if words]
        lines = [cited for cited in cited_by(db, entry) if cited.kind not in KNOWLEDGE]
        gone = [entry, *(line for line in lines if any(folded(words) in folded(line.text) for words in said))]
        _unlink(db, entry.project_id, gone, said)
    else:
        gone = _with_dependants(db, entry.project_id, [entry])
        _unlink(db, entry.project_id, gone, [entry.text])
    _delete(db, [one for one in gone if one.session != HISTORY])
    # A word or two are in many a commit that has nothing to do with the entry.
    words = [entry.text] if entry.kind in (*KNOWLEDGE, "chat") and len(entry.text.split()) > 2 else []
    forget_commits(connection_of(db), entry.project_id, _commits_among(gone), words)
    if entry.kind == "goal":
        headed = (col(Entry.project_id) == entry.project_id) & (col(Entry.goal) == entry.text)
        db.exec(update(Entry).where(headed, col(Entry.session) == entry.session).values(goal=None))
    return gone


def forget_session(db: Db, family: int, session: str) -> int:
    """Forget a session's lines, its knowledge, and knowledge that cites nothing else. Returns how many entries went."""
    lines = lines_of(db, family, session)
    gone = _with_dependants(db, family, lines + [entry for entry in knowledge(db, family) if entry.session == session])
    _unlink(db, family, gone, [entry.text for entry in gone])
    forget_commits(connection_of(db), family, _commits_among(gone), [])
    if shelf := shelf_of(db, family, session):
        db.exec(delete(Entry).where(col(Entry.slot).between(*shelf_slots(shelf))))
    _delete(db, gone[len(lines) :])
    return len(gone)


def forget_project(db: Db, family: int, now: datetime) -> int:
    """Forget all that the project and its worktrees recall. Returns how many entries went."""
    forget_history(connection_of(db), family, now)
    return db.exec(delete(Entry).where(col(Entry.slot).between(*project_slots(family)))).rowcount


def scrub(file: Path) -> None:
    """Leave nothing of any deleted row in the database, its index, its write-ahead log or its backups.

    Call it after the commit, from a thread. It waits for other connections' transactions, and gives way to the
    engine's. It raises a PairError when it could not finish, and can be run again.
    """
    for backup in migrations.backups(file):
        for part in file.parent.glob(f"{backup.name}*"):
            part.unlink(missing_ok=True)
    with _one_scrub, closing(database.connect(file, _SCRUB_BUSY_SECONDS)) as connection:
        try:
            for statement in _REWRITE:
                background_writes.execute(connection, statement)
            # This copies the log into the file with no write lock, which leaves little for the statement after it.
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            [(busy, _, _)] = background_writes.execute(connection, "PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.DatabaseError as error:
            raise PairError(f"Forgotten text may still be in the file. {database.explain(error, file)}") from error
    if busy:
        raise PairError(f"Forgotten text may still be in {file}, which another program is reading. Close it and retry.")


def _with_dependants(db: Db, family: int, entries: list[Entry]) -> list[Entry]:
    ids = {entry.id for entry in entries}
    others = (entry for entry in knowledge(db, family) if entry.id not in ids)
    return entries + [entry for entry in others if entry.cites and ids.issuperset(entry.cites)]


def _unlink(db: Db, family: int, gone: list[Entry], texts: Collection[str]) -> None:
    """Take what is `gone` out of the knowledge that stays, with the quotes that repeat any of `texts`."""
    successors = {entry.id: entry.superseded_by for entry in gone}
    for entry in knowledge(db, family):
        if entry.id in successors:
            continue
        if any(cite in successors for cite in entry.cites):
            quote = entry.quote
            repeats = quote and any(folded(quote) in folded(text) or folded(text) in folded(quote) for text in texts)
            cites = [cite for cite in entry.cites if cite not in successors]
            amend(db, entry, cites=cites, quote=None if repeats else quote)
        # Bounded, since imported decisions may supersede each other in a ring.
        for _ in successors:
            if entry.superseded_by is None or entry.superseded_by not in successors:
                break
            entry.superseded_by = successors[entry.superseded_by]


def _delete(db: Db, entries: list[Entry]) -> None:
    for entry in entries:
        db.delete(entry)
    db.flush()


def _commits_among(entries: list[Entry]) -> dict[str, str]:
    """Their messages, by hash. One that was imported may have none."""
    return {entry.commit or str(entry.slot): entry.text for entry in entries if entry.kind == "commit"}
