"""Finding the commits that answer a query, each with its revert or with what it undid."""

import math
import re
import sqlite3
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from pair.models.entry import Entry
from pair.search.candidates import within
from pair.search.commit_index import commit_slots
from pair.search.commit_reading import CommitRow
from pair.search.query import Query
from pair.search.terms import terms

# The `session` of a commit from the history, and how its id begins.
HISTORY = "git"

_COLUMNS = ", ".join(CommitRow._fields)
_CANDIDATES = 40
# A term that this many commits hold is too common to choose candidates by, unless all terms are.
_COMMON = 2000
# Of the query's subject, weighed by rarity, that a commit must hold.
_ENOUGH = 0.5
_IN_THE_BODY, _ELSEWHERE, _SIDE_BY_SIDE = 0.7, 0.5, 0.75
# A commit with a body says why.
_EXPLAINED, _ON_THE_DATE = 1.15, 2.0
_HASH = re.compile(rf"(?:{HISTORY}:)?([0-9a-f]{{7,64}})")
_REVERT = re.compile(r'Revert "(.+)"')
# Commits and questions have many words for taking something out, and for putting it in.
_ALIKE = [terms(words) for words in ("drop remove delete ditch abandon stop deprecate", "add introduce implement")]


class CommitMatch(NamedTuple):
    """`entries` are the commit, after the revert that undid it. `held` are the query's terms that it has."""

    entries: list[Entry]
    held: frozenset[str]


def matching_commits(
    connection: sqlite3.Connection, family: int, query: Query, spans: list[tuple[str, str]], limit: int
) -> list[CommitMatch]:
    """The best first. `spans` are the stored times that the query's dates cover."""
    named = (found for word in query.text.split() if (found := _by_hash(connection, family, word.strip(".,?"))))
    if row := next(named, None):
        return [CommitMatch(_linked(connection, family, row), frozenset(query.weights))]
    if query.browses:
        if not query.kinds <= {"commit"}:
            return []
        rows = _select(connection, family, "at BETWEEN ? AND ?", *(spans[0] if spans else ("", "~")), most=limit)
        return [CommitMatch([_entry(family, row)], frozenset()) for row in rows]
    spelled = {term: next((group for group in _ALIKE if term in group), [term]) for term in query.weights}
    counts = {term: _count(connection, family, words) for term, words in spelled.items()}
    if not any(counts[term] for term in query.subject):
        return []
    total = connection.execute("SELECT max(slot) FROM recall_commit WHERE slot <= ?", commit_slots(family)[1:])
    commits = total.fetchone()[0] - commit_slots(family)[0]
    # A word that no commit has may be the very subject, or just another way to say it.
    worth = {term: query.weights[term] * math.log(2 + commits / (counts[term] or 20)) for term in spelled}
    asked = sum(worth[term] for term in query.subject)
    scored: dict[str, tuple[float, CommitRow, frozenset[str]]] = {}
    for rank, row in enumerate(_candidates(connection, family, query, spelled, counts)):
        fields = ((1.0, row.subject_terms), (_IN_THE_BODY, row.body_terms), (_ELSEWHERE, row.other_terms))
        parts = [(share, set(text.split())) for share, text in fields]
        shares = {
            term: max((share for share, held in parts if not held.isdisjoint(words)), default=0)
            for term, words in spelled.items()
        }
        held = frozenset(term for term, share in shares.items() if share)
        if sum(worth[term] for term in held & query.subject) >= _ENOUGH * asked:
            score = sum(worth[term] * share for term, share in shares.items()) * (1 - rank / _CANDIDATES / 4)
            score += _SIDE_BY_SIDE * sum(
                min(worth[first], worth[second])
                for first, second in query.pairs
                if any(f" {a} {b} " in f" {row.subject_terms} " for a in spelled[first] for b in spelled[second])
            )
            score *= (_EXPLAINED if row.body else 1) * (_ON_THE_DATE if within(row.at, spans) else 1)
            # Two branches may each have a copy of one commit.
            scored.setdefault(row.identity, (score, row, held))
    best = sorted(scored.values(), key=lambda match: (match[0], match[1].at), reverse=True)[:limit]
    return [CommitMatch(_linked(connection, family, row), held) for _, row, held in best]


def commit_named(connection: sqlite3.Connection, family: int, name: str) -> Entry | None:
    """The commit with this id, or whose hash begins so."""
    return _entry(family, row) if (row := _by_hash(connection, family, name)) else None


def _by_hash(connection: sqlite3.Connection, family: int, name: str) -> CommitRow | None:
    found = _HASH.fullmatch(name)
    rows = _select(connection, family, "hash BETWEEN ? AND ?", found[1], f"{found[1]}g") if found else []
    return next(iter(rows), None)


def _any_of(words: list[str]) -> str:
    """In FTS5's query syntax. A term holds no quote."""
    return "(" + " OR ".join(f'"{word}"' for word in words) + ")"


def _count(connection: sqlite3.Connection, family: int, words: list[str]) -> int:
    query = "SELECT count(*) FROM (SELECT 1 FROM recall_commit_index(?) WHERE rowid BETWEEN ? AND ? LIMIT ?)"
    return int(connection.execute(query, (_any_of(words), *commit_slots(family), _COMMON)).fetchone()[0])


def _candidates(
    connection: sqlite3.Connection, family: int, query: Query, spelled: dict[str, list[str]], counts: dict[str, int]
) -> list[CommitRow]:
    known = [term for term in query.subject if counts[term]]
    rare = [word for term in known if counts[term] < _COMMON for word in spelled[term]]
    needed = _any_of(rare) if rare else " AND ".join(_any_of(spelled[term]) for term in known)
    expression = f"{needed} AND {_any_of([word for words in spelled.values() for word in words])}"
    best = """SELECT rowid, bm25(recall_commit_index, 3, 1, 0.5) AS score FROM recall_commit_index(?)
        WHERE rowid BETWEEN ? AND ? ORDER BY score LIMIT ?"""
    statement = f"SELECT {_COLUMNS} FROM ({best}) AS best JOIN recall_commit ON slot = best.rowid ORDER BY score"
    return [CommitRow(*row) for row in connection.execute(statement, (expression, *commit_slots(family), _CANDIDATES))]


def _select(connection: sqlite3.Connection, family: int, where: str, *values: str, most: int = 1) -> list[CommitRow]:
    """The newest first. The plus keeps SQLite from walking all commits by their time to find a few."""
    order = "at" if where.startswith("at ") else "+at"
    query = f"SELECT {_COLUMNS} FROM recall_commit WHERE project_id = ? AND {where} ORDER BY {order} DESC LIMIT ?"
    return [CommitRow(*row) for row in connection.execute(query, (family, *values, most))]


def _linked(connection: sqlite3.Connection, family: int, row: CommitRow) -> list[Entry]:
    """A revert and what it undid, or else the commit alone. After a rebase only the subject still links them."""

    def one(where: str, *values: str) -> list[CommitRow]:
        return _select(connection, family, where, *values)

    named = _REVERT.fullmatch(row.subject)
    undone = one("hash = ?", row.reverts or "") or (one("subject = ? AND +at <= ?", named[1], row.at) if named else [])
    undoing = one("reverts = ?", row.hash) or one("subject = ? AND +at >= ?", f'Revert "{row.subject}"', row.at)
    entries = [_entry(family, each) for each in (*undoing, row, *undone)]
    for later, earlier in pairwise(entries):
        later.cites, earlier.superseded_by = [earlier.id], later.id
    return entries


def _entry(family: int, row: CommitRow) -> Entry:
    """The commit in the shape of an entry. It belongs to no session, and its `section` has its files."""
    return Entry(
        slot=0,
        project_id=family,
        id=f"{HISTORY}:{row.hash[:12]}",
        kind="commit",
        session=HISTORY,
        at=datetime.fromisoformat(row.at).replace(tzinfo=UTC),
        text=f"{row.subject}\n{row.body}".strip(),
        author=row.author,
        commit=row.hash,
        section=", ".join(row.files.split("\n")) or None,
    )
