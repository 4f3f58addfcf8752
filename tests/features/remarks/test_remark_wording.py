"""Which of a model's wordings of a remark are said."""

import asyncio

import pytest

from pair.features.remarks.prompts import Case, word
from pair.features.remarks.wording_check import is_sound
from pair.llm.client import ModelClient
from pair.llm.prompt import Part
from pair.place import Place
from tests.support.model_server import ModelServer

OWN = "test_backoff fails, in src/ws.py:42; it passed on the save before."
OUTPUT = "test_ping PASSED\nE   assert 8 == 4"
CODE = "src/ws.py:41\n   40 def backoff(attempt):\n>  41     base = 2\n   42     return base**attempt"
FIX = {"path": "src/ws.py", "old": "**attempt", "new": "** (attempt - 1)"}


def sound(text):
    return is_sound(text, OWN, OWN, f"{OWN}\n{OUTPUT}\n{CODE}")


def worded(reply):
    async def ask(server):
        client, case = ModelClient(), Case("regression", None, OWN, OUTPUT)
        try:
            return await word(client, server.model_config(), case, (Part("", CODE, 0),), Place("src/ws.py", 42), OWN)
        finally:
            await client.close()

    with ModelServer(reply) as server:
        return asyncio.run(ask(server))


@pytest.mark.parametrize(
    "text",
    [
        "test_backoff no longer fails after your last save.",
        "test_backoff passed after your last save, good work.",
        "test_backoff is fixed and the error is gone.",
        "test_ping fails since your last save.",
        "I'm sorry, but I can't help with that request.",
        "I changed backoff for you, since test_backoff failed.",
        "test_backoff fails at src/ws.py:8 now.",
        "test_backoff failed 4 times in a row.",
    ],
)
def test_what_is_not_the_fact_is_refused(text):
    assert not sound(text)


@pytest.mark.parametrize(
    "text",
    [
        OWN,
        "test_backoff no longer passes.",
        "The exponent is off by one.",
        "test_backoff was passing before this save; now it expects 4 and gets 8.",
        "The backoff test regressed: it passes 8 where 4 is expected.",
        "test_backoff broke with this save. Is the exponent off by one, from src/ws.py:40 on?",
    ],
)
def test_the_fact_in_other_words_is_said(text):
    assert sound(text)


def test_a_remark_may_quote_its_fix_and_shorten_its_place():
    text, fix = worded({"remark": "ws.py:42: test_backoff fails; try `attempt - 1`.", "fix": FIX})
    assert (text, fix.new) == ("src/ws.py:42: test_backoff fails; try `attempt - 1`.", FIX["new"])


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ({"remark": "test_backoff fails again.", "fix": {}}, "src/ws.py:42: test_backoff fails again."),
        ({"remark": "SILENT", "fix": "none"}, None),
        ("SILENT. They know already.", None),
    ],
)
def test_a_reply_out_of_form_is_read_for_what_it_means(reply, said):
    assert worded(reply) == (said, None)


def test_a_refusal_gives_way_to_pairs_own_words():
    assert worded({"remark": "Sorry, I can't help with that."}) == (OWN, None)
