"""Spelling a query as the project's memory does: `reconect` as `reconnect`, `web socket` as `websocket`."""

import re
import sqlite3
from itertools import islice, pairwise
from string import ascii_lowercase

from pair.models.entry import project_slots
from pair.search.commit_index import commit_slots
from pair.search.terms import terms_of_word

_WORD = re.compile(r"\b[A-Za-z][a-z]+\b")
# One slip in a shorter word too often gives another real word.
_SLIPS_FROM_CHARS = 7
_PART_CHARS = 3
# Each word that is mended costs a few milliseconds.
_MOST_WORDS, _MOST_MENDED = 12, 2


def respelled(connection: sqlite3.Connection, family: int, query: str) -> str:
    """`query` with the words that the memory lacks replaced by near ones that it has. Other words stay."""

    def holds(expression: str) -> bool:
        indexes = (("entry_index", project_slots(family)), ("recall_commit_index", commit_slots(family)))
        return any(
            connection.execute(f"SELECT 1 FROM {index}(?) WHERE rowid BETWEEN ? AND ?", (expression, *slots)).fetchone()
            for index, slots in indexes
        )

    def first_held(spellings: list[str]) -> str | None:
        """By halving, since one look for any of many terms costs far less than a look for each."""
        if not spellings or not holds(" OR ".join(map(_all_terms, spellings))):
            return None
        half = len(spellings) // 2
        return first_held(spellings[:half]) or first_held(spellings[half:]) if half else spellings[0]

    found = [match for match in islice(_WORD.finditer(query), 4 * _MOST_WORDS) if terms_of_word(match[0])][:_MOST_WORDS]
    for first, second in pairwise(found):
        apart, joined = f"{first[0]} {second[0]}", (first[0] + second[0]).lower()
        if apart in query and _has_terms(joined) and holds(_all_terms(joined)) and not holds(_all_terms(apart)):
            query = query.replace(apart, joined)
    lacking = (match[0] for match in found if len(match[0]) >= _SLIPS_FROM_CHARS and not holds(_started(match[0])))
    for word in islice(lacking, _MOST_MENDED):
        if near := first_held([spelling for spelling in _near(word.lower()) if _has_terms(spelling)]):
            query = re.sub(rf"\b{word}\b", near, query)
    return query


def _near(word: str) -> list[str]:
    """With two letters swapped, one too many or one left out, or as two words. The ends of a word are its grammar."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) - 1)]
    return [
        *(head + tail[1] + tail[0] + tail[2:] for head, tail in cuts),
        *(head + tail[1:] for head, tail in cuts),
        *(head + letter + tail for head, tail in cuts for letter in ascii_lowercase),
        *(f"{head} {tail}" for head, tail in cuts if min(len(head), len(tail)) >= _PART_CHARS),
    ]


def _has_terms(spelling: str) -> bool:
    return all(map(terms_of_word, spelling.split()))


def _all_terms(spelling: str) -> str:
    """In FTS5's query syntax."""
    return "(" + " AND ".join(f'"{terms_of_word(word)[-1]}"' for word in spelling.split()) + ")"


def _started(word: str) -> str:
    """In FTS5's query syntax: the terms that start as `word` does, which a search finds as they are."""
    return f'"{terms_of_word(word)[-1]}"*'
