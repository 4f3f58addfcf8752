"""The second pass of a search: BM25 over an entry's own terms, its neighbours' and its session's."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pair.models.entry import KNOWLEDGE, SHELF_BITS
from pair.search.candidates import ProjectIndex, Term, within
from pair.search.query import Query

# BM25's constants. A long line of chat says more rather than repeating itself, so length costs it less than usual.
_K1, _LINE_B, _SESSION_B = 1.2, 0.5, 0.75
# How much of a neighbour's terms count as a chat line's own, by where the neighbour stands.
_NEIGHBOURS = ((-2, 0.25), (-1, 0.25), (1, 0.25), (2, 0.125))
# An answer rarely repeats its question, so it takes more from one. The question itself holds no answer.
_FROM_A_QUESTION, _A_QUESTION = 0.75, 0.8
_SESSION = 0.5
_SIDE_BY_SIDE = 0.25
# Porter keeps `auth` from `authentication`. Terms that start alike count a little.
_KIN, _KIN_CHARS = 0.25, 4
# A line that opens with a label (`parser: …`, `TypeError: …`) is about that label.
_LABELLED = 1.25
_ON_THE_DATE = 2.0
_OF_THE_KIND = 2.0
# Knowledge has no neighbours and no session to add to its score.
_KNOWLEDGE = 1.5
_MEANING_BESIDE = 0.25


class Ranked(NamedTuple):
    score: float
    slot: int
    kind: str
    # The query's terms that the entry has, with those of the line that it replies to.
    terms: frozenset[str]


class _Line(NamedTuple):
    kind: str
    at: str
    asks: bool
    labelled: bool
    # With a space on each side of every term.
    terms: str
    # The query's terms, each with its count over the line's relative length.
    counts: dict[str, float]
    exact: frozenset[str]


def rank(
    index: ProjectIndex,
    query: Query,
    terms: list[Term],
    seeds: Iterable[int],
    spans: list[tuple[str, str]],
    meaning: Mapping[int, float],
) -> list[Ranked]:
    """Score `seeds` and the lines around them, best first. `meaning` has cosines with the query, or nothing."""
    wanted = {slot + step for slot in seeds for step in ((-1, 0, 1, 2) if slot > index.knowledge[1] else (0,))}
    lines = _load(index, terms, {slot + step for slot in wanted for step in range(-2, 3)})
    worth = {term.text: term.weight * term.idf for term in terms}
    # As a share of the whole query, words and meaning are on one scale: where few words match, meaning decides.
    whole = sum(worth.values()) or 1
    pairs = [(f" {first} {second} ", min(worth[first], worth[second])) for first, second in query.pairs]
    sessions = _sessions(index, terms, {slot >> SHELF_BITS for slot in wanted})
    ranked = []
    for slot in wanted & lines.keys():
        line = lines[slot]
        counts, held = _with_neighbours(slot, lines)
        score = sum(worth[term] * _saturated(count) for term, count in counts.items())
        score += _SIDE_BY_SIDE * sum(value for pair, value in pairs if pair in line.terms)
        score += _SESSION * sessions.get(slot >> SHELF_BITS, 0)
        score *= _boost(line, query, spans) / whole
        if meaning:
            own = meaning.get(slot, 0)
            beside = meaning.get(slot - 1, 0) + meaning.get(slot + 1, 0) if line.kind == "chat" else 2 * own
            score += own + _MEANING_BESIDE * beside
        ranked.append(Ranked(score, slot, line.kind, held))
    return sorted(ranked, key=lambda entry: (entry.score, lines[entry.slot].at, entry.slot), reverse=True)


def _with_neighbours(slot: int, lines: dict[int, _Line]) -> tuple[dict[str, float], frozenset[str]]:
    line = lines[slot]
    counts, held = dict(line.counts), line.exact
    for step, share in _NEIGHBOURS if line.kind == "chat" else ():
        beside = lines.get(slot + step)
        if beside is None or beside.kind != "chat":
            continue
        if step == -1:
            held |= beside.exact
            share = _FROM_A_QUESTION if beside.asks else share
        for term, count in beside.counts.items():
            counts[term] = counts.get(term, 0) + share * count
    return counts, held


def _boost(line: _Line, query: Query, spans: list[tuple[str, str]]) -> float:
    boost = _KNOWLEDGE if line.kind in KNOWLEDGE else _A_QUESTION if line.asks else 1
    if line.labelled and line.terms.split(" ", 2)[1] in query.weights:
        boost *= _LABELLED
    if line.kind in query.kinds:
        boost *= _OF_THE_KIND
    return boost * _ON_THE_DATE if spans and within(line.at, spans) else boost


def _load(index: ProjectIndex, terms: list[Term], slots: set[int]) -> dict[int, _Line]:
    query = (
        "SELECT slot, kind, at, length, ' ' || terms || ' ', substr(text, 1, 40), substr(text, -60) "
        "FROM json_each(?) JOIN entry ON slot = value"
    )
    mean = max(index.size.length / index.size.entries, 1)
    needles = [(term.text, f" {term.text}" if term.prefix else f" {term.text} ", _kin(term.text)) for term in terms]
    lines = {}
    for slot, kind, at, length, held, opening, ending in index.connection.execute(query, (json.dumps([*slots]),)):
        relative = 1 - _LINE_B + _LINE_B * length / mean
        counts, exact = {}, []
        for term, needle, kin in needles:
            if kin in held:
                count = held.count(needle)
                counts[term] = (count or _KIN) / relative
                if count:
                    exact.append(term)
        labelled = opening.partition(" ")[0].endswith(":")
        lines[slot] = _Line(kind, at, "?" in ending or "？" in ending, labelled, held, counts, frozenset(exact))
    return lines


def _kin(term: str) -> str:
    """How the terms akin to `term` start. A short one has only itself."""
    return f" {term[:_KIN_CHARS]}" if len(term) >= _KIN_CHARS or not term.isascii() else f" {term} "


def _sessions(index: ProjectIndex, terms: list[Term], shelves: set[int]) -> dict[int, float]:
    """BM25 with each session as one document."""
    query = "SELECT shelf, length FROM json_each(?) JOIN recall_session ON shelf = value"
    mean = max(index.size.length / max(index.size.sessions, 1), 1)
    scores = {}
    for shelf, length in index.connection.execute(query, (json.dumps([*shelves]),)):
        relative = 1 - _SESSION_B + _SESSION_B * length / mean
        scores[shelf] = sum(
            term.weight * term.session_idf * _saturated(term.shelves[shelf] / relative)
            for term in terms
            if shelf in term.shelves
        )
    return scores


def _saturated(count: float) -> float:
    return count * (_K1 + 1) / (count + _K1)
