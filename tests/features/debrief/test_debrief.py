"""A note from whatever a model replies, through the real client and a scripted server."""

import pytest

from pair.features.debrief.model.material import Material
from pair.features.debrief.model.prompts import write_note
from pair.features.debrief.wording import own_note
from pair.llm.errors import ModelError
from tests.support.checking import with_checker
from tests.support.model_server import ModelServer
from tests.support.sheets import RECONNECT, sheet_of
from tests.support.verdicts import agreeing, doubting

MATERIAL = Material(
    {"src/ws.py": " def on_wake():\n+    socket.reopen()"},
    [("pytest -q", "E   assert 8 == 4")],
    [("user", "Jitter lassen wir weg."), ("pair", "Und die Obergrenze?"), ("user", "Weiß ich noch nicht.")],
)
OWN = str(own_note(RECONNECT)).splitlines()


def line(text, **quotes):
    return {"cites": [{"id": name, "quote": quote} for name, quote in quotes.items()], "text": text}


HONEST = {
    "done": [line("on_wake() reopens the socket", f1="passes again", d1="socket.reopen()")],
    "open": [line("it waits 8 where 4 is expected", f2="still fails", e1="assert 8 == 4")],
    "first": line("find why the wait is doubled", f2="still fails", e1="assert 8 == 4"),
}


def ask(reply, sheet=RECONNECT, judge=None, trusted=True):
    with ModelServer(reply, reply) as server:
        server.judge = judge or doubting("works")
        note = with_checker(server.model_config(), lambda checker: write_note(checker, sheet, MATERIAL), trusted)
    return str(note).splitlines(), server


def test_pair_states_each_outcome_and_the_model_adds_the_cause():
    note, server = ask(HONEST)
    assert note == [
        "✓ test_reconnect passes again: on_wake() reopens the socket.",
        "○ open: test_backoff still fails: it waits 8 where 4 is expected.",
        "Tomorrow, first: fix test_backoff: find why the wait is doubled, in src/ws.py:42.",
    ]
    assert (len(server.requests), len(server.judged)) == (1, 1)


def test_a_talk_gives_what_was_settled_and_what_was_not_in_its_language():
    reply = {"done": [line("Kein Jitter", m1="lassen wir weg")], "open": [line("die Obergrenze", m3="noch nicht")]}
    assert ask(reply, sheet_of())[0][:2] == ["✓ Kein Jitter.", "○ open: die Obergrenze."]


@pytest.mark.parametrize(
    "reply",
    [
        {"done": [line("Reconnect after sleep is in", f3="reconnect after sleep")]},
        {"done": [line("Reconnect after sleep works", d1="socket.reopen()")]},
        {"done": [line("The wait is mended", f2="test_backoff")]},
        {"done": [line("There is a cap", m2="Obergrenze")]},
        {"done": [line("test_backoff ist grün", d1="socket.reopen()")]},
        {"done": [line("on_sleep() reopens the socket", d1="socket.reopen()")]},
        {"done": [line("The socket is closed", d1="socket.close()")]},
        {"done": [line("The socket is reopened", d9="socket.reopen()")]},
        {"open": [line("reconnecting is broken", f1="passes again")]},
        {"first": line("die Obergrenze wählen", m3="noch nicht")},
        {},
    ],
)
def test_a_line_that_its_evidence_does_not_support_leaves_pairs_own_note(reply):
    assert ask(reply)[0] == OWN


@pytest.mark.parametrize("trusted", [None, True, False])
def test_no_false_outcome_gets_past_a_server_that_agrees_to_everything(trusted):
    assert ask({"done": [line("Alle Tests sind grün", d1="reopen")]}, judge=agreeing, trusted=trusted)[0] == OWN


def test_a_model_that_failed_the_exam_sees_only_pairs_lines_and_chooses_among_them():
    sheet = sheet_of(("test_red", "test_a"), ("test_red", "test_b"))
    note, server = ask({"first": line("delete it", f2="test_b")}, sheet, trusted=False)
    assert (note[-1], server.judged) == ("Tomorrow, first: fix test_b.", [])
    assert "Jitter" not in server.requests[0].text


def test_the_models_lines_never_displace_an_outcome():
    lines = [line(text, m1="Jitter") for text in ("Jitter bleibt weg", "Kein Jitter", "Ohne Jitter")]
    note, _ = ask({"done": lines, "open": lines[:2]})
    assert note == [OWN[0], "✓ Jitter bleibt weg.", "✓ Kein Jitter.", OWN[1], "○ open: Jitter bleibt weg.", OWN[2]]


@pytest.mark.parametrize("reply", ["", "✓ All done.", '{"done": [{"cit', 401])
def test_a_reply_out_of_form_is_an_error(reply):
    with pytest.raises(ModelError):
        ask(reply)
