"""The first pass of a search: reading a bounded part of the index, to find the few entries worth ranking.

FTS5's own `bm25()` would score every line that has any of the words, with the statistics of all projects together.
"""

import heapq
import json
import math
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from pair.models.entry import SHELF_BITS, knowledge_slots, project_slots, shelf_slots, stored_time
from pair.search.query import Query
from pair.search.terms import UNSPACED

# A term's newest lines are read: this many, or this share of a large project. Past that it is common.
_POSTINGS = 600
_POSTINGS_SHARE = 1 / 300
# For each narrower look at the common terms.
_FEW = 100
_BROWSED = 2000
_PREFIX_CHARS, _HASH_CHARS = 5, 7


class IndexSize(NamedTuple):
    sessions: int
    entries: int
    length: int


@dataclass
class Term:
    text: str
    weight: float
    # Whether it also stands for the longer terms that start with it.
    prefix: bool
    # The entries known to hold it, and their number in each session. For a common term these are not all.
    slots: set[int]
    shelves: Counter[int]
    common: bool
    idf: float
    session_idf: float

    def add(self, slots: list[int]) -> None:
        self.shelves.update(slot >> SHELF_BITS for slot in slots if slot not in self.slots)
        self.slots.update(slots)

    @property
    def unspaced(self) -> bool:
        return bool(UNSPACED.match(self.text))

    @property
    def phrase(self) -> str:
        return _phrase(self.text, self.prefix)


class ProjectIndex:
    """One project's part of the full-text index."""

    def __init__(self, connection: sqlite3.Connection, family: int) -> None:
        self.connection, self.family = connection, family
        query = "SELECT sessions, entries, length FROM recall_project WHERE project_id = ?"
        self.size = IndexSize(*connection.execute(query, (family,)).fetchone() or (0, 0, 0))
        self.knowledge = knowledge_slots(family)
        self.everything = project_slots(family)

    def term(self, text: str, weight: float) -> Term:
        """Look `text` up. A word that the project does not have is taken for the start of one, as of a hash."""
        most = max(_POSTINGS, int(self.size.entries * _POSTINGS_SHARE))
        prefix = len(text) == 1 and bool(UNSPACED.match(text))
        slots = self.matching(_phrase(text, prefix), self.everything, most)
        if not slots and len(text) >= (_HASH_CHARS if text.isdigit() else _PREFIX_CHARS):
            slots, prefix = self.matching(_phrase(text, prefix=True), self.everything, most), True
        shelves = Counter([slot >> SHELF_BITS for slot in slots])
        common = len(slots) == most
        # A common term is taken to be as frequent in the older sessions as in those that were read.
        scale = max(1, self.size.sessions / (self._last_shelf() - min(shelves) + 1)) if common else 1
        idf, session_idf = _idf(len(slots) * scale, self.size.entries), _idf(len(shelves) * scale, self.size.sessions)
        return Term(text, weight, prefix, set(slots), shelves, common, idf, session_idf)

    def matching(self, expression: str, slots: tuple[int, int], most: int) -> list[int]:
        """The last of `slots` that match. One JSON array crosses into Python far faster than a row each."""
        query = "SELECT rowid FROM entry_index(?) WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?"
        found = self.connection.execute(f"SELECT json_group_array(rowid) FROM ({query})", (expression, *slots, most))
        matches: list[int] = json.loads(found.fetchone()[0])
        return matches

    def dated(self, query: Query) -> tuple[list[tuple[str, str]], set[int]]:
        """The stored times that the query's dates span, and the shelves of the sessions then.

        `in March` is the latest March in which there was a session.
        """
        statement = "SELECT shelf FROM recall_session WHERE project_id = ? AND last_at >= ? AND first_at < ?"
        spans, shelves = [], set[int]()
        for readings in query.dates:
            choices = [(stored_time(start), stored_time(end)) for start, end in (days.times() for days in readings)]
            for span in choices:
                if found := self.connection.execute(statement, (self.family, *span)).fetchall():
                    spans.append(span)
                    shelves.update(shelf for (shelf,) in found)
                    break
            else:
                spans.append(choices[0])
        return spans, shelves

    def widen(self, terms: list[Term], dated: set[int]) -> None:
        """Find the older entries that matter among those of the common terms.

        They are the knowledge, the lines of the days asked for, and the lines where the terms meet.
        """
        common = sorted((term for term in terms if term.common), key=lambda term: -term.idf)
        for term in common:
            term.add(self.matching(term.phrase, self.knowledge, _POSTINGS))
            if dated:
                then = (min(dated) << SHELF_BITS, (max(dated) + 1) << SHELF_BITS)
                term.add(self.matching(term.phrase, then, _FEW))
        for together in (common[:size] for size in (2, 3, 4) if size <= len(common)):
            found = self.matching(" AND ".join(term.phrase for term in together), self.everything, _FEW)
            for term in together:
                term.add(found)
            if len(found) < _FEW:
                break

    def browse(self, kinds: frozenset[str], spans: list[tuple[str, str]], shelves: set[int], most: int) -> list[int]:
        """Entries of these kinds or of these days, newest first. A day's knowledge, notes and goals lead its chat."""
        query = "SELECT at, kind, slot FROM entry WHERE slot BETWEEN ? AND ? ORDER BY slot DESC LIMIT ?"
        found = []
        if "attempt" in kinds and not spans:
            shelves = set(
                range(max(self._last_shelf() - _FEW, self.knowledge[0] >> SHELF_BITS) + 1, self._last_shelf() + 1)
            )
        for slots in (self.knowledge, *map(shelf_slots, heapq.nlargest(_FEW, shelves))):
            for at, kind, slot in self.connection.execute(query, (*slots, _BROWSED)):
                if (kind in kinds or not kinds) and (within(at, spans) or not spans):
                    found.append((kind != "chat", kind not in ("commit", "test"), at, slot))
            if len(found) > _BROWSED:
                break
        return [slot for *_, slot in heapq.nlargest(most, found)]

    def _last_shelf(self) -> int:
        query = "SELECT max(shelf) FROM recall_session WHERE shelf BETWEEN ? AND ?"
        first, last = (slot >> SHELF_BITS for slot in self.everything)
        return int(self.connection.execute(query, (first, last)).fetchone()[0] or first)


def best_candidates(terms: Iterable[Term], dated: set[int], knowledge: tuple[int, int], count: int) -> list[int]:
    """Up to `count` lines and as many pieces of knowledge, by the rarity of the terms in them and beside them."""
    own: dict[int, float] = {}
    for term in terms:
        worth = term.weight * term.idf
        shared = {slot: own[slot] + worth for slot in term.slots & own.keys()}
        own.update(dict.fromkeys(term.slots, worth))
        own.update(shared)
    if dated:
        own.update({slot: 2 * worth for slot, worth in own.items() if slot >> SHELF_BITS in dated})
    # Newest first, which settles ties.
    slots = sorted(own, reverse=True)
    known = []
    while slots and slots[-1] <= knowledge[1]:
        known.append(slots.pop())
    slots = sorted(slots, key=own.__getitem__, reverse=True)[: 10 * count]
    lines = heapq.nlargest(count, slots, key=lambda slot: own[slot] + (own.get(slot - 1, 0) + own.get(slot + 1, 0)) / 4)
    return lines + heapq.nlargest(count, reversed(known), key=own.__getitem__)


def _phrase(term: str, prefix: bool) -> str:
    """`term` in FTS5's query syntax."""
    return f'"{term}"*' if prefix else f'"{term}"'


def within(at: str, spans: list[tuple[str, str]]) -> bool:
    return any(start <= at < end for start, end in spans)


def _idf(holding: float, among: int) -> float:
    return math.log(1 + (max(among - holding, 0) + 0.5) / (holding + 0.5))
