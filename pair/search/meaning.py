"""Search by meaning: a local embedding model, and a vector for each entry. Nothing here is loaded until it is used."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from pair.errors import PairError
from pair.models import database
from pair.models.entry import knowledge_slots, project_slots
from pair.privacy.plain import plain

if TYPE_CHECKING:
    from pair.search.embedder import Embedder, Likeness

_BATCH = 64
# A query is compared with the knowledge and this many of the newest lines. Older ones are found by their words.
_SCANNED = 100_000
_SCANNED_AT_ONCE = 2000
_UNEMBEDDED = "FROM entry WHERE slot BETWEEN ? AND ? AND slot NOT IN (SELECT slot FROM entry_vector)"

_loading = threading.Lock()
_loaded: list["Embedder"] = []


def embedder(*, download: bool) -> "Embedder":
    """The model, loaded once. A PairError says why it cannot be had."""
    if _loaded:
        return _loaded[0]
    try:
        from pair.search.embedder import Embedder, fetch
    except ImportError as error:
        raise PairError("Search by meaning needs Pair's `meaning` extra: install `pair-nvim[meaning]`.") from error
    # Outside the lock, so that a search never waits for a download.
    files = fetch(download=download)
    with _loading:
        if not _loaded:
            _loaded.append(Embedder(*files))
    return _loaded[0]


def likeness(connection: sqlite3.Connection, family: int, query: str) -> "Likeness | None":
    """How like `query` each embedded entry is. None when there is no model on this machine, or nothing is embedded."""
    try:
        model = embedder(download=False)
    except PairError:
        return None
    return model.compare(plain(query), _vectors(connection, family))


def embed_pending(
    file: Path, family: int, most: int | None = None, progress: Callable[[int, int], None] | None = None
) -> int:
    """Embed up to `most` of the project's entries that have no vector yet, newest first, and return how many.

    Slow, so call it from a thread, again and again until it returns 0. It opens its own connection and holds the write
    lock for a moment a batch. When there is work it loads the model, and downloads it the first time; a PairError says
    why that failed, and search by words goes on. `progress` is told how many are done, and of how many.
    """
    first, last = project_slots(family)
    done = 0
    with closing(database.connect(file)) as connection, database.explained(file):
        counting = f"SELECT count(*) FROM (SELECT 1 {_UNEMBEDDED} LIMIT ?)"
        (total,) = connection.execute(counting, (first, last, -1 if most is None else most)).fetchone()
        while done < total:
            query = f"SELECT slot, text, reason, answer, terms {_UNEMBEDDED} ORDER BY slot DESC LIMIT ?"
            rows = connection.execute(query, (first, last, min(_BATCH, total - done))).fetchall()
            if not rows:
                break
            vectors = embedder(download=True).vectors([" ".join(filter(None, row[1:4])) for row in rows])
            _keep(connection, [(vector, row[0], row[4]) for row, vector in zip(rows, vectors, strict=True)])
            done, last = done + len(rows), rows[-1][0] - 1
            if progress:
                progress(done, total)
    return done


def _keep(connection: sqlite3.Connection, vectors: Sequence[tuple[bytes, int, str]]) -> None:
    """An entry that was forgotten or reworded while the model ran gets no vector."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        statement = "INSERT OR REPLACE INTO entry_vector SELECT slot, ? FROM entry WHERE slot = ? AND terms = ?"
        connection.executemany(statement, vectors)


def _vectors(connection: sqlite3.Connection, family: int) -> Iterator[list[tuple[int, bytes]]]:
    query = "SELECT slot, vector FROM entry_vector WHERE slot BETWEEN ? AND ? ORDER BY slot DESC LIMIT ?"
    knowledge = knowledge_slots(family)
    for slots in (knowledge, (knowledge[1] + 1, project_slots(family)[1])):
        rows = connection.execute(query, (*slots, _SCANNED))
        while some := rows.fetchmany(_SCANNED_AT_ONCE):
            yield some
