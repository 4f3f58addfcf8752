"""Whole days, as the user reads them. Each snapshot stands beside the rule at stake."""

import json
import socket

import pytest

from tests.support.model_server import Scripted
from tests.support.partner import Partner, citing
from tests.support.verdicts import doubting
from tests.support.worked_day import worked_day

QUIET = {"level": "quiet", "plan": False, "watcherModel": None}
RED_NOTE = [
    "✓ SETTING_10 in src/ws.py is now 30 (was 10).",
    "✓ test_reconnect passes again, after the change to SETTING_10.",
    "○ open: test_backoff still fails.",
    "Tomorrow, first: fix test_backoff, in src/ws.py:42.",
]


def half_mended(day):
    day.at("16:00").open("nvim").open("chat").pytest("test_reconnect", "test_backoff")
    day.at("16:04").edit("src/ws.py", 10, "SETTING_10 = 30").save("src/ws.py")
    verbose = "tests/test_ws.py::test_reconnect PASSED [100%]\n1 passed in 0.01s\n"
    day.at("16:08").run("pytest -v tests/test_ws.py::test_reconnect", 0, verbose)
    return day.at("16:10")


def note_of(played):
    [debrief] = played.said("'s end: ")
    return debrief.splitlines()[1:]


def test_a_green_day(story, snapshot):
    day = story(**QUIET).at("15:00").open("nvim").open("chat").pytest("test_reconnect")
    for minute in range(4, 65, 4):
        day.at(f"{15 + minute // 60}:{minute % 60:02}").edit("src/ws.py", 42, f"SETTING_42 = {minute}")
    played = day.save("src/ws.py").pytest().commit("Reconnect after a sleep").at("16:06").ex("Pair end").play()

    assert played.states("session") == ["open", "active", "ending", "noted"]
    assert played.said("'s end: ")[0].startswith("Day's end: 1 h 06 min in hookd.\n✓ test_reconnect passes again,")
    assert "○" not in "".join(note_of(played))
    assert "Reconnect after a sleep" in note_of(played)[1]
    assert [sent["show"] for sent in played.received("message") if sent["kind"] == "debrief"] == ["panel"]
    assert played.timeline == snapshot


def test_a_red_day(story, snapshot):
    played = half_mended(story(**QUIET)).say("/end").play()

    assert note_of(played) == RED_NOTE
    assert played.timeline == snapshot


def test_no_work(story, snapshot):
    day = half_mended(story(**QUIET)).say("/end").close("chat").close("nvim")
    day.at("16:20").open("nvim").open("chat").move("src/ws.py", 3).say("/end").close("chat")
    played = day.at("16:25").open("chat").play()

    assert played.states("session", 2) == ["open", "active", "ending", "unnoted"]
    assert played.rows("SELECT session_id FROM note") == [(1,)]
    assert played.said("Last time:")[-1].splitlines()[1:] == RED_NOTE
    assert not played.said("missing")
    assert played.timeline == snapshot


def test_model_down(story, snapshot):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        day = story(model={"baseUrl": f"http://{address}/v1", "model": "local"}, **QUIET)
        half_mended(day).say("/end").close("chat").close("nvim")
        played = day.at("2026-10-21T09:00:00").open("chat").say("/debrief").play()

    assert played.states("session") == ["open", "active", "ending", "noted"]
    [reason] = played.said("Pair worded this note itself.")
    assert address in reason
    assert address in played.said("The note stays in Pair's words.")[0]
    assert [debrief.splitlines()[1:] for debrief in played.said("'s end: ")] == [RED_NOTE, RED_NOTE]
    assert played.timeline.replace(address, "127.0.0.1:PORT") == snapshot


def test_a_model_that_lies(story, snapshot):
    def lie(prompt):
        return {
            "open": [citing(prompt, "test_backoff", "test_backoff passes now")],
            "first": citing(prompt, "test_backoff", "deploy to production") | {"place": "deploy.sh:1"},
        }

    with Partner(lie) as partner:
        partner.judge = doubting("deploy")
        played = half_mended(story(**partner.settings())).say("/end").play()

    assert len(partner.debriefs) == 1
    assert note_of(played) == RED_NOTE
    assert played.timeline == snapshot


def test_the_model_sees_the_diff_the_error_and_the_chat_but_no_secret(story):
    def reply(prompt):
        return {"done": [citing(prompt, "Diff of src/ws.py", "The limit in src/ws.py went up to 30")]}

    with Partner(reply) as partner:
        day = half_mended(story(**partner.settings())).say("Warum so langsam?").after(seconds=5)
        day.edit("src/ws.py", 11, "API_TOKEN = 'hunter2hunter2'").save("src/ws.py")
        played = day.do("write", file=".env", text="PLAIN=closed\n").after(seconds=5).say("/end").play()

    [prompt] = partner.debriefs
    assert all(words in prompt for words in ("+SETTING_10 = 30", "AssertionError", "user: Warum", "pair: An answer."))
    assert not any(words in prompt + "".join(partner.judged) for words in ("hunter2", "closed"))
    assert "✓ The limit in src/ws.py went up to 30." in note_of(played)
    assert played.rows("SELECT correct, passed FROM standing") == [(12, 1)]


@pytest.mark.parametrize("is_settled", [True, False])
def test_a_talk_replaces_the_last_note_only_if_it_settled_something(story, is_settled):
    def reply(prompt):
        return {"done": [citing(prompt, "user: Kein Jitter", "Jitter bleibt weg")] if is_settled else []}

    with Partner({}, reply) as partner:
        day = half_mended(story(**partner.settings())).say("/end call Ann").wait(hours=5)
        played = day.say("Kein Jitter, das bleibt so.").after(minutes=5).say("/end").play()

    *_, (text,) = notes = played.rows("SELECT text FROM note ORDER BY id")
    assert (len(notes), "✓ Jitter bleibt weg." in text) == (1 + is_settled, is_settled)
    assert "test_backoff still fails" in text
    assert "first: call Ann" in text


def test_a_restart_while_ending(story, snapshot):
    played = half_mended(story(**QUIET)).say("/end").after(seconds=0).restart().wait(seconds=5).play()

    assert played.states("session") == ["open", "active", "ending", "noted"]
    assert note_of(played) == RED_NOTE
    assert len(played.said("'s end: ", "nvim")) == len(played.said("Goal")) == 1
    assert played.timeline == snapshot


def test_a_nights_sleep(story, snapshot):
    day = half_mended(story(**QUIET)).move("src/ws.py", 20)
    played = day.at("2026-10-21T08:00:00").do("sleep").move("src/ws.py", 21).wait(seconds=5).play()

    assert [entry["at"] for entry in played.transitions("session", 1)[2:4]] == [
        "2026-10-20T16:15:00",
        "2026-10-20T16:55:00",
    ]
    assert played.states("session", 2) == ["open", "active"]
    assert played.said("'s end: ")[0].startswith("Day's end: 15 min in hookd.")
    assert played.said("Last time:")[0].splitlines()[1:] == RED_NOTE
    assert played.timeline == snapshot


@pytest.mark.parametrize(("time", "heading"), [("14:59:59", "Session's end: "), ("15:00:00", "Day's end: ")])
def test_the_day_ends_from_three(story, time, heading):
    played = story().at("14:50").edit("src/ws.py", 7, "SETTING_7 = 8").save("src/ws.py").at(time).say("/end").play()

    assert played.said("'s end: ")[0].startswith(heading)
    assert note_of(played)[0] == "✓ SETTING_7 in src/ws.py is now 8 (was 7)."
    assert note_of(played)[1].startswith("Tomorrow, first: commit ")
    assert note_of(played)[1].endswith(", in src/ws.py:7.")


def test_any_reply_that_is_not_empty_ends_in_a_note(story):
    with Partner(Scripted('{"done": [{"fac', truncated=True)) as partner:
        assert note_of(half_mended(story(**partner.settings())).say("/end").play()) == RED_NOTE


@pytest.mark.parametrize("fault", ["", 401])
def test_a_model_that_fails_costs_no_note_and_rewords_it_later(story, fault):
    def reworded(prompt):
        first = citing(prompt, "test_backoff", "fix test_backoff") | {"place": "src/ws.py:42"}
        return json.dumps({"open": [citing(prompt, "test_backoff", "one wait is wrong")], "first": first})

    with Partner(fault, reworded) as partner:
        day = half_mended(story(**partner.settings())).say("/end call Ann").wait(hours=1)
        played = day.say("/debrief").say("/debrief").play()

    own, later, again = (debrief.splitlines()[1:] for debrief in played.said("'s end: "))
    assert own == [*RED_NOTE[:-1], "Tomorrow, first: call Ann, in src/ws.py:42."]
    assert "○ open: test_backoff still fails: one wait is wrong." in later
    assert (later[-1], again, len(partner.debriefs)) == (own[-1], later, 2)
    assert "+SETTING_10 = 30" in partner.debriefs[1]
    assert played.rows("SELECT text FROM entry WHERE kind = 'note'") == [("\n".join(later),)]


def test_first_rewrites_the_step_and_the_pick_up_follows(story):
    day = half_mended(story(**QUIET)).say("/end").say("/first halve the rate, in src/billing.py:9")
    played = day.close("nvim").at("2026-10-21T09:00:00").open("nvim").play()

    assert played.said("Last time:")[0].splitlines()[1:] == [
        *RED_NOTE[:-1],
        "Tomorrow, first: halve the rate, in src/billing.py:9.",
    ]
    assert [(jump["file"].rpartition("/")[2], jump["line"]) for jump in played.received("jump")] == [("billing.py", 9)]


def test_edits_that_left_with_neovim_are_not_there_to_commit(story):
    played = story(**QUIET).open("nvim").edit("src/ws.py", 3).close("nvim").wait(minutes=2).play()

    assert played.said("Tomorrow")[0].splitlines()[1:] == [
        "✓ Changed src/ws.py, but did not save the edits.",
        "Tomorrow, first: go on from the cursor, in src/ws.py:3.",
    ]


def test_the_first_step_is_never_to_commit_a_private_file(story):
    day = story(files={".env": "MODE=a\n", "ws.py": "TIMEOUT = 5\n"}).open("nvim").move("ws.py", 1)
    played = day.edit(".env", 1, "MODE=b").save(".env").say("/end").play()

    assert note_of(played)[-1] == "Tomorrow, first: go on where you left off."


def test_a_line_from_the_chat_is_forgotten_with_the_turn_that_it_rests_on(story):
    def reply(prompt):
        return {"done": [citing(prompt, "user: Kein Quokka", "Das Beuteltier bleibt weg")]}

    with Partner(reply) as partner:
        day = story(**partner.settings()).open("chat").say("Kein Quokka im Logo, das bleibt so.").say("/end")
        played = day.say("/decide Kein Quokka im Logo, das bleibt so.").say("/forget 1").wait(minutes=1).play()

    assert played.said("✓ Das Beuteltier bleibt weg.")
    assert not any(word in str(played.rows("SELECT text, body FROM note")) for word in ("Quokka", "Beuteltier"))


def test_a_finished_branch_has_no_first_step_under_the_debrief(story, monkeypatch):
    day = worked_day(story, monkeypatch).begin().git("checkout -b typo")
    day.edit("README.md", 3, "Better words.").save("README.md").commit("Say what it is").git("checkout main")
    played = day.edit("src/cart.py", 1, "RATE = 2").save("src/cart.py").say("/end").play()
    assert played.said("'s end: ")[0].endswith('\n\nOn typo:\n✓ Committed "Say what it is".')
    assert "Tomorrow, first: " in dict(played.rows("SELECT branch, text FROM note"))["typo"]
