"""Searching a project's earlier sessions and its knowledge: what counts as a match, and what comes first."""

import heapq
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from pair.models.database import Db
from pair.models.entry import KNOWLEDGE, Entry, connection_of, entries_at
from pair.search.candidates import ProjectIndex, Term, best_candidates
from pair.search.commit_search import CommitMatch, matching_commits
from pair.search.meaning import likeness
from pair.search.query import Query, understand
from pair.search.ranking import Ranked, rank
from pair.search.spelling import respelled

_SEEDS = 16
# There is a match when some entry has this share of the query's subject, or this many words of a long one.
_ENOUGH_SHARE, _ENOUGH_WORDS = 1 / 3, 3
# The cosine from which an entry matches with none of the query's words.
_ALIKE = 0.35


@dataclass(frozen=True)
class Hit:
    # A copy that belongs to no `Db`.
    entry: Entry
    # The number of the decision that superseded it.
    successor: int | None = None


def search(
    db: Db | sqlite3.Connection, family: int, query: str, limit: int, now: datetime, *, meaning: bool = False
) -> list[Hit]:
    """The best matches first, and none when nothing is relevant. Any text is a valid query. It only reads.

    In a thread, give it a connection of its own (`database.connect`). `now` places `yesterday`. With `meaning`, the
    embedding model joins in if it is on this machine; the first such search loads it, so keep that off the event loop.
    """
    connection = connection_of(db)
    # One view for all its reads, whatever is written or forgotten meanwhile.
    connection.execute("SAVEPOINT search")
    try:
        index = ProjectIndex(connection, family)
        if limit < 1:
            return []
        typed = understand(query, now).text
        # The embedding model knows the words as typed better than the stems that respelling goes by.
        asked = replace(understand(respelled(connection, family, typed), now), text=typed)
        spans, dated = index.dated(asked)
        hits: dict[str, Hit] = {}
        for entry in entries_at(connection, _best(index, asked, spans, dated, limit, meaning)):
            if len(hits) < limit:
                hits.update((hit.entry.id, hit) for hit in _with_related(index, entry))
        commits = matching_commits(connection, family, asked, spans, limit)
        return _with_commits(list(hits.values())[:limit], commits, asked, limit)
    finally:
        if connection.in_transaction:
            connection.execute("RELEASE search")


def _with_commits(hits: list[Hit], commits: list[CommitMatch], query: Query, limit: int) -> list[Hit]:
    """Commits from git's history take the room that Pair's own memory leaves, so that they never bury it.

    The best one always has a place if it holds the whole subject. It comes first if nothing in the memory does.
    """
    own = {hit.entry.text: hit.entry for hit in hits if hit.entry.kind == "commit"}
    groups: list[list[Hit]] = []
    for match in commits:
        groups.append([])
        for entry in match.entries:
            if twin := own.get(entry.text.partition("\n")[0]):
                # A session's own commit gains the body.
                twin.text = entry.text
            else:
                groups[-1].append(Hit(entry))
    found = list({hit.entry.id: hit for group in groups for hit in group}.values())
    if not (commits and query.subject and query.subject <= commits[0].held):
        return [*hits, *found][:limit]
    best, rest = groups[0][:2], found[len(groups[0][:2]) :]
    held = [(hit.entry, query.subject.intersection(hit.entry.terms.split())) for hit in hits]
    leads = [terms == query.subject or (entry.kind in (*KNOWLEDGE, "note") and terms) for entry, terms in held]
    place = max((at + 1 for at, does in enumerate(leads) if does), default=0)
    place = min(place, max(1, limit - 1))
    return [*hits[:place], *best, *hits[place:], *rest][:limit]


def _best(
    index: ProjectIndex, query: Query, spans: list[tuple[str, str]], dated: set[int], limit: int, meaning: bool
) -> list[int]:
    if not index.size.entries:
        return []
    browsed = index.browse(query.kinds, spans, dated, limit) if query.browses else []
    if query.browses and "attempt" in query.kinds and not browsed:
        # With no attempt on record, all that was done then is the best answer to what was tried.
        browsed = index.browse(frozenset(), spans, dated, limit) if spans else []
    if not query.subject:
        return browsed
    terms = [index.term(text, weight) for text, weight in query.weights.items()]
    index.widen(terms, dated)
    seeds = best_candidates(terms, dated, index.knowledge, max(_SEEDS, limit))
    like = likeness(index.connection, index.family, query.text) if meaning else None
    if like:
        seeds += heapq.nlargest(max(_SEEDS, limit), like.telling, key=like.telling.__getitem__)
    ranked = rank(index, query, terms, seeds, spans, like.telling if like else {})
    alike = {entry.slot for entry in ranked if like and like.plain.get(entry.slot, 0) >= _ALIKE}
    subject = [term for term in terms if term.text in query.subject]
    if not alike and not _has_enough_of_subject(ranked, subject):
        return browsed
    matches = [entry for entry in ranked if entry.terms & query.subject or entry.slot in alike]
    leading = _leading_knowledge(matches, subject, query)
    return list(dict.fromkeys([*browsed, *(entry.slot for entry in (*leading, *matches))]))[:limit]


def _has_enough_of_subject(ranked: list[Ranked], subject: list[Term]) -> bool:
    # In a script without spaces, a pair of characters that the project never has is seldom a word at all.
    asked = sum(term.weight for term in subject if term.slots or not term.unspaced)
    enough = min(_ENOUGH_SHARE * asked, _ENOUGH_WORDS) - 1e-9
    return any(sum(term.weight for term in subject if term.text in entry.terms) >= enough for entry in ranked)


def _leading_knowledge(matches: list[Ranked], subject: list[Term], query: Query) -> list[Ranked]:
    """The knowledge that outranks all chat.

    That is each piece with as much of the subject as any line has. When there is none, it is the best piece that has
    half as much or is of the kind asked for: only one, so that a shared word cannot crowd out an exact line.
    """

    def shares(weigh: Callable[[Term], float]) -> list[float]:
        held = [sum(weigh(term) for term in subject if term.text in entry.terms) for entry in matches]
        most = max(held, default=0)
        return [amount / most if most else 1 for amount in held]

    if not any(entry.kind in KNOWLEDGE for entry in matches):
        return []
    both = map(max, shares(lambda term: term.weight), shares(lambda term: term.weight * term.idf))
    known = [(entry, share) for entry, share in zip(matches, both, strict=True) if entry.kind in KNOWLEDGE]
    partly = [entry for entry, share in known if share >= 0.5 or entry.kind in query.kinds]
    return [entry for entry, share in known if share == 1] or partly[:1]


def _with_related(index: ProjectIndex, entry: Entry) -> Iterator[Hit]:
    """`entry` after the decisions that superseded it, and before the turns it cites if only they hold its reason."""
    chain = [entry]
    while later := _with_id(index, chain[-1].superseded_by):
        if any(later.slot == link.slot for link in chain):
            break
        chain.append(later)
    successor = None
    for link in reversed(chain):
        yield Hit(link, successor)
        successor = link.number
    if entry.kind == "rejection" and not (entry.reason or entry.quote):
        cited = (_with_id(index, cite) for cite in entry.cites[:2])
        yield from (Hit(line) for line in cited if line and line.kind not in KNOWLEDGE)


def _with_id(index: ProjectIndex, entry_id: str | None) -> Entry | None:
    query = "SELECT slot FROM entry WHERE project_id = ? AND id = ?"
    found = entry_id and index.connection.execute(query, (index.family, entry_id)).fetchone()
    return entries_at(index.connection, found)[0] if found else None
