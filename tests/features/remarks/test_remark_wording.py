"""What a model may add to a remark."""

import pytest

from pair.features.remarks.prompts import Case, word
from pair.llm.prompt import Part
from tests.support.checking import with_checker
from tests.support.model_server import ModelServer
from tests.support.verdicts import doubting

OWN = "test_backoff fails, in src/ws.py:42; it passed on the save before."
CASE = Case("regression", None, OWN, "E   assert 8 == 4")
CODE = Part("Cursor", "src/ws.py:41\n>  41     base = 2\n   42     return base**attempt", 0)
FIX = {"path": "src/ws.py", "old": "**attempt", "new": "** (attempt - 1)"}
CITES = [{"id": "e4", "quote": "assert 8 == 4"}, {"id": "e5", "quote": "base**attempt"}]


def worded(reply):
    with ModelServer(reply) as server:
        server.judge = doubting("gone")
        return with_checker(server.model_config(), lambda checker: word(checker, CASE, (CODE,), OWN, ["test_backoff"]))


@pytest.mark.parametrize("text", ["It waits 8, not 4; try `attempt - 1`.", "Der Exponent ist um 1 zu groß."])
def test_a_supported_cause_follows_pairs_words_with_its_fix(text):
    said, fix = worded({"cites": CITES, "text": text, "fix": FIX})
    assert (said, fix.new) == (f"{OWN} {text}", FIX["new"])


@pytest.mark.parametrize(
    "reply",
    [
        {"cites": CITES, "text": "test_backoff ist wieder grün."},
        {"cites": CITES, "text": "The error is gone.", "fix": FIX},
        {"cites": CITES, "text": "The cause is at src/ws.py:9."},
        {"cites": CITES, "text": "It is off. " * 9},
        {"cites": [], "text": "The exponent is off."},
        {"cites": [{"id": "e9", "quote": "base"}], "text": "The exponent is off."},
        "Sorry, I can't help with that.",
    ],
)
def test_anything_else_leaves_pairs_own_words(reply):
    assert worded(reply) == (OWN, None)


def test_the_model_may_choose_silence():
    assert worded({"silent": True}) == (None, None)
