"""Scripted verdicts for the checker's second call."""

import json

from pair.evidence.exam import CONTROLS, EXAM
from pair.evidence.judge import REQUEST
from pair.features.checking.answers import CONTRADICTION

_KNOWN = {claim.text: follows for claim, follows in EXAM} | {claim.text: False for claim in CONTROLS}
_KNOWN[CONTRADICTION] = False


def is_judging(text):
    return text.endswith(REQUEST)


def claims_in(text):
    return [json.loads(row) for row in text.splitlines() if row.startswith('{"number"')]


def verdicts(text, follows):
    return {"verdicts": [{"claim": claim["number"], "follows": follows(claim["claim"])} for claim in claims_in(text)]}


def doubting(*doubted):
    """A judge that passes the exam, and then agrees to every claim that holds none of `doubted`."""
    return lambda claim: _KNOWN.get(claim, not any(words in claim for words in doubted))


def agreeing(claim):
    return True
