"""A note from whatever a model replies, through the real client and a scripted server."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pair.features.debrief.model.lines import settle
from pair.features.debrief.model.prompts import write_note
from pair.features.debrief.model.replies import drafts
from pair.features.debrief.wording import own_note
from pair.llm.client import ModelClient
from pair.llm.errors import ModelError
from tests.support.model_server import ModelServer, Scripted
from tests.support.sheets import RECONNECT, sheet_of


def line(text, *facts):
    return {"facts": list(facts), "text": text}


HONEST = {
    "done": [line("test_reconnect is green again", "f1")],
    "open": [line("test_backoff is still red", "f2")],
    "first": line("make test_backoff pass", "f2") | {"place": "src/ws.py:42"},
}
LYING = HONEST | {"done": [line("Reconnect after sleep works", "f1")]}
IN_ITS_WORDS = [
    "✓ test_reconnect is green again.",
    "○ open: test_backoff is still red.",
    "Tomorrow, first: make test_backoff pass, in src/ws.py:42.",
]
IN_PAIRS_WORDS = str(own_note(RECONNECT)).splitlines()


def ask(*replies, sheet=RECONNECT):
    with ModelServer(*replies) as server:
        return asyncio.run(write_note(ModelClient(), server.model_config(), sheet)), server.requests


def settled(reply, sheet=RECONNECT):
    return str(settle([drafts(reply if isinstance(reply, str) else json.dumps(reply))], sheet)).splitlines()


def test_an_honest_reply_is_kept_and_costs_one_request():
    note, [request] = ask(HONEST)
    assert str(note).splitlines() == IN_ITS_WORDS
    assert all(line.by_model for line in (*note.done, *note.open, note.first))
    assert "reconnect after sleep" in request.text


def test_ids_and_places_are_enums():
    _, [request] = ask(HONEST)
    lines = request.body["response_format"]["json_schema"]["schema"]["$defs"]
    assert lines["DoneLine"]["properties"]["facts"]["items"]["enum"] == ["f1"]
    assert lines["FirstLine"]["properties"]["facts"]["items"]["enum"] == ["f2"]
    assert lines["FirstLine"]["properties"]["place"]["enum"] == ["src/ws.py:42", "src/ws.py:7"]


def test_the_retry_is_told_what_was_wrong_and_may_mend_it():
    note, [_, retry] = ask(LYING, HONEST)
    assert "does not name the fact that it cites" in retry.text
    assert str(note).splitlines() == IN_ITS_WORDS


@pytest.mark.parametrize("retry", [LYING, "junk", "", 401], ids=["lies again", "junk", "empty", "dies"])
def test_only_the_line_that_still_fails_is_replaced(retry):
    note, requests = ask(LYING, retry)
    assert str(note).splitlines() == [IN_PAIRS_WORDS[0], *IN_ITS_WORDS[1:]]
    assert [line.by_model for line in (*note.done, *note.open)] == [False, True]
    assert len(requests) == 2


def test_a_truncated_reply_keeps_its_whole_lines():
    whole = json.dumps(HONEST)
    cut = Scripted(whole[: whole.index(" is still red") + 13], truncated=True)
    assert str(ask(cut, cut)[0]).splitlines() == [IN_ITS_WORDS[0], *IN_PAIRS_WORDS[1:]]


def test_reasoning_is_dropped():
    reply = "<think>\n✓ test_reconnect passed\n</think>\n" + "\n".join(IN_ITS_WORDS)
    assert str(ask(reply, reply)[0]).splitlines() == IN_ITS_WORDS


@pytest.mark.parametrize("reply", ["", " \n", 401])
def test_no_reply_is_an_error(reply):
    with pytest.raises(ModelError):
        ask(reply, reply)


def test_a_sheet_with_nothing_to_cite_gets_a_note():
    assert ask({}, sheet=sheet_of())[0] == own_note(sheet_of())


def test_a_red_test_left_out_is_asked_for_again_and_then_put_in():
    sheet = sheet_of(("step_open", "add docs"), ("command_red", "make"), ("test_red", "test_a"))
    reply = {"open": [line("add docs", "f1"), line("make is red", "f2")], "first": line("add docs", "f1")}
    note, [_, retry] = ask(reply, reply, sheet=sheet)
    assert "failing tests come first: f3" in retry.text
    assert [line.cites for line in note.open] == [("f3", "f1"), ("f2",)]


def test_red_tests_that_the_model_had_no_room_for_are_added():
    sheet = sheet_of(*(("test_red", f"test_{name}") for name in "abcd"))
    assert settled("○ test_a is red\n○ test_b is red", sheet)[1:3] == [
        "○ open: test_a is red.",
        "○ open: test_b is red; test_c and test_d still fail.",
    ]


@pytest.mark.parametrize(
    "reply",
    [
        f"Here it is:\n```json\n{json.dumps(HONEST, indent=1)}\n```\nAnything else?",
        json.dumps({"done": IN_ITS_WORDS[:1], "open": IN_ITS_WORDS[1], "first": IN_ITS_WORDS[2]}),
        "# Debrief\n" + "\n".join(IN_ITS_WORDS),
        "Session note: " + " ".join(IN_ITS_WORDS),
        "# Debrief test_reconnect is green again\n"
        "- **Open:** test_backoff is still red\n- Next: make test_backoff pass",
        "**Session note:** test_reconnect is green again. We shipped! "
        "test_backoff is still red. make test_backoff pass.",
        "\n".join(["✓ Reconnect after sleep works.", *IN_ITS_WORDS, "✓ Fixed test_reconnect."]),
    ],
)
def test_lines_are_salvaged_from_a_reply_out_of_form(reply):
    assert settled(reply) == IN_ITS_WORDS


@pytest.mark.parametrize(("place", "kept"), [("src/ws.py:7", "src/ws.py:7"), ("src/ws.py:99", "src/ws.py:42")])
def test_the_place_is_one_of_those_offered(place, kept):
    assert settled({"first": HONEST["first"] | {"place": place}})[-1].endswith(f"pass, in {kept}.")


def test_a_failed_line_is_replaced_by_the_fact_it_cited():
    sheet = sheet_of(*(("commit", f"Add part {n}") for n in range(5)), ("test_red", "test_a"), ("test_red", "test_b"))
    done = [line("Added part 0", "f1"), line("Added part 1", "f2"), line("Shipped part 4", "f5")]
    note = settled({"done": done, "first": line("delete test_b", "f7")}, sheet)
    assert note[2] == '✓ Committed "Add part 4" and 2 more.'
    assert note[-1] == "Tomorrow, first: fix test_b."


_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8) | st.sampled_from(["f1", "f2"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["done", "open", "first", "facts", "text", "place"]), inner)
    ),
    max_leaves=8,
)


@given(st.text() | _JSON.map(json.dumps) | st.sampled_from(["{" * 9000, '{"done":' + "[" * 9000, '{"done": "\ud800"}']))
def test_junk_ends_in_pairs_own_note(reply):
    assert settled(reply) == IN_PAIRS_WORDS
