"""What a query asks for: its terms, its dates, and the kinds of entry that it names."""

import re
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from pair.search.dates import Days, take_dates
from pair.search.english import KIND_WORDS, LIGHT_WORDS
from pair.search.terms import UNSPACED, terms, terms_of_word, words

_QUERY_CHARS = 2000
_MOST_TERMS = 32
# A date's words may also be in the line that is wanted: `the release in March`.
_DATE_WEIGHT = 0.25

# The words with which people point at their memory. They say nothing of the subject.
_FRAME = re.compile(
    r"\b(?:(?:do|can|don't) you (?:remember|recall)|remind me|(?<=what )(?:kind|type|sort)s? of"
    r"|(?<=how )(?:many|much)|open(?= question))\b",
    re.IGNORECASE,
)
_KIND_OF_TERM = {term: kind for kind, named in KIND_WORDS.items() for term in terms(named)}
_LIGHT = frozenset([*terms(LIGHT_WORDS), *_KIND_OF_TERM])


@dataclass(frozen=True)
class Query:
    text: str
    # Each term with its weight. A word weighs about 1, however many terms it makes.
    weights: dict[str, float]
    # The terms of which a match must have some.
    subject: frozenset[str]
    # Terms that stand side by side.
    pairs: list[tuple[str, str]]
    dates: list[list[Days]]
    kinds: frozenset[str]
    # It asks for some days or a kind of entry, and names no subject: `what did we do yesterday?`, `constraints`.
    browses: bool


def understand(text: str, now: datetime) -> Query:
    text = " ".join(text[:_QUERY_CHARS].split())
    dates, undated = take_dates(text, now)
    weights: dict[str, float] = {}
    sequence: list[str] = []
    for word in words(_FRAME.sub(" ", undated)):
        for term, weight in _weighed(word).items():
            if term in weights or len(weights) < _MOST_TERMS:
                weights[term] = max(weight, weights.get(term, 0))
                sequence.append(term)
    subject = weights.keys() - _LIGHT
    kinds = frozenset(_KIND_OF_TERM[term] for term in weights if term in _KIND_OF_TERM)
    # `drops` alone is a word to find. `rejections` and `what did we drop?` ask for a list.
    lists = any(text.lower().startswith(("what", "which")) or kind in text.lower() for kind in kinds)
    browses = not subject and (bool(dates) or lists)
    date_terms = dict.fromkeys(sorted({*terms(text)} - {*terms(undated)}), _DATE_WEIGHT) if dates else {}
    subject = subject or set(weights if words(undated) else date_terms)
    pairs = list(dict.fromkeys(pairwise(sequence)))
    return Query(text, date_terms | weights, frozenset(subject), pairs, dates, kinds, browses)


def _weighed(word: str) -> dict[str, float]:
    made = terms_of_word(word)
    if len(made) <= 1:
        return dict.fromkeys(made, 1.0)
    if UNSPACED.match(word):
        # The last is a single character. Of the pairs, about every other one is a word.
        return dict.fromkeys(made[:-1], 0.5)
    return {**dict.fromkeys(made[:-1], 1 / len(made[:-1])), made[-1]: 0.5}
