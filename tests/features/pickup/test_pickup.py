"""The next morning's first Neovim."""

import pytest

from tests.support.story import FILES

MORNING = "2026-10-21T09:00:00"
STEP = "First: fix test_backoff, in src/ws.py:42."


def left_red(story, **config):
    """A session that is noted at 09:10:00."""
    day = story(**config).open("nvim").edit("src/ws.py", 5).save("src/ws.py").pytest("test_backoff")
    return day.at("09:10").ex("Pair end").close("nvim")


def places(played, sent):
    return [f"{place['file'].removeprefix(f'{played.player.root}/')}:{place['line']}" for place in sent]


def jumps(played):
    return places(played, played.received("jump"))


def test_the_cursor_lands_with_the_step_and_the_failing_run_once(story):
    day = left_red(story).at(MORNING).open("nvim").restart().open("nvim").close("nvim").close("nvim")
    played = day.after(hours=2).open("nvim").play()

    assert jumps(played) == ["src/ws.py:42"]
    assert played.received("jump")[0]["text"] == STEP
    [quickfix] = played.received("quickfix")
    assert (places(played, quickfix["items"]), quickfix["open"]) == (["src/ws.py:42"], False)
    assert "active" not in played.states("session", 2)


@pytest.mark.parametrize(
    ("config", "at", "picked_up"),
    [({}, "09:39:59", False), ({}, "09:40:00", True), ({"pickUpAfterMinutes": 0}, "09:10:02", True)],
)
def test_it_takes_30_minutes_or_what_the_config_says(story, config, at, picked_up):
    assert bool(jumps(left_red(story, **config).at(at).open("nvim").play())) == picked_up


def test_an_early_look_and_a_chat_do_not_use_it_up(story):
    day = left_red(story).at("09:20").open("nvim").ex("q").at(MORNING).open("chat").after(minutes=2).open("nvim")

    assert jumps(day.play()) == ["src/ws.py:42"]


def test_git_a_diff_and_a_pager_neither_jump_nor_use_it(story):
    day = left_red(story).at(MORNING)
    for purpose in ("git", "diff", "pager"):
        day.open("nvim", purpose=purpose).close("nvim")
    played = day.open("nvim", file="src/ws.py").play()

    jumped = [any(sent["type"] == "jump" for sent in client.received) for client in played.player.clients]
    assert jumped == [False, False, False, False, True]


def test_a_neovim_on_another_file_stays_and_offers_the_jump(story):
    played = left_red(story).at(MORNING).open("nvim", file="docs/guide.md").at("09:03").ex("Pair jump").play()

    offer, step = played.messages("First:", "nvim")
    assert offer["text"] == f"{STEP} :Pair jump goes there."
    assert (step["at"], jumps(played)) == ("2026-10-21T09:03:00", ["src/ws.py:42"])


@pytest.mark.parametrize(
    ("text", "line"),
    [("import os\n" * 7 + FILES["src/ws.py"], 49), ("import os\n" * 3, 3)],
    ids=["moved", "cut short"],
)
def test_the_line_is_found_by_its_code(story, text, line):
    played = left_red(story).do("write", file="src/ws.py", text=text).at(MORNING).open("nvim").play()

    assert jumps(played) == [f"src/ws.py:{line}"]


def test_a_file_that_is_gone_gets_a_plain_message(story):
    played = left_red(story).do("write", file="src/ws.py", text=None).at(MORNING).open("nvim").play()

    assert played.said("gone", "nvim") == ["First: fix test_backoff. Its file, src/ws.py, is gone."]
    assert jumps(played) == []


def test_the_place_follows_lines_typed_above_it(story):
    day = story().pytest().open("nvim").pytest("test_backoff").edit("src/ws.py", 1, "a = 1\nb = 2\nc = 3")
    played = day.save("src/ws.py").ex("q").at(MORNING).open("nvim").play()

    assert jumps(played) == ["src/ws.py:44"]


def test_a_session_that_ended_during_the_nights_sleep_is_picked_up(story):
    day = story().open("nvim").pytest("test_backoff").close("nvim").at(MORNING).do("sleep")
    played = day.after(seconds=0).open("nvim").play()

    assert jumps(played) == ["src/ws.py:42"]


def test_after_a_green_day_there_is_no_quickfix_list(story):
    day = story().open("nvim").pytest("test_backoff").edit("src/ws.py", 8).save("src/ws.py").pytest().commit("Mend it")
    played = day.ex("q").at(MORNING).open("nvim").play()

    assert (jumps(played), played.received("quickfix")) == (["src/ws.py:8"], [])


def test_the_quickfix_list_has_the_known_place_when_the_last_run_printed_none(story):
    tail = "FAILED tests/test_ws.py::test_backoff - AssertionError\n1 failed, 3 passed in 0.05s\n"
    day = story().open("nvim").pytest("test_backoff").run("pytest -q | tail -2", 0, tail).ex("Pair quickfix")
    played = day.ex("Pair end").close("nvim").at("2026-10-21T09:00:00").open("nvim").play()

    assert [places(played, each["items"]) for each in played.received("quickfix")] == [["src/ws.py:42"]] * 2


@pytest.mark.parametrize("earlier", ["", "src/billing.py:3:1: error: expected ';'\n"])
def test_a_failure_that_names_no_place_is_given_none(story, earlier):
    day = story().open("nvim").pytest("test_backoff").run("make", 2, earlier).edit("src/ws.py", 8).save("src/ws.py")
    day.pytest().run("make", 2, "ld: cannot find -lssl\n").ex("Pair quickfix").ex("Pair end").close("nvim")
    played = day.at(MORNING).open("nvim").play()

    assert "Tomorrow, first: get `make` to pass, starting from the last edit, in src/ws.py:8." in played.chat
    assert played.said("No red run names a place.", "nvim")
    assert (jumps(played), played.received("quickfix")) == (["src/ws.py:8"], [])


def test_a_test_that_fails_in_another_way_loses_its_place(story):
    tail = "FAILED tests/test_ws.py::test_backoff - KeyError: 'cap'\n1 failed, 3 passed in 0.05s\n"
    played = story().open("nvim").move("src/ws.py", 1).pytest("test_backoff").run("pytest -q | tail -2", 0, tail).play()

    assert [len(sent["failures"]) for sent in played.received("failures")] == [1, 0]


def test_the_quickfix_list_and_the_next_note_follow_a_line_that_moved_overnight(story):
    day = left_red(story).do("write", file="src/ws.py", text="import os\n" + FILES["src/ws.py"]).at(MORNING)
    played = day.open("nvim").edit("src/billing.py", 1).say("/end").play()

    assert places(played, played.received("quickfix")[0]["items"]) == ["src/ws.py:43"]
    assert played.said("'s end: ")[-1].endswith("fix test_backoff, in src/ws.py:43.")


def test_the_failing_run_follows_lines_that_were_added_after_it(story):
    day = story().open("nvim").pytest("test_backoff").edit("src/ws.py", 5, "a = 1\nb = 2\nc = 3").ex("wq")
    played = day.at(MORNING).open("nvim").play()

    assert jumps(played) == places(played, played.received("quickfix")[0]["items"]) == ["src/ws.py:44"]


def test_a_replay_may_span_years(story):
    assert jumps(left_red(story).at("2036-10-21T09:00:00").open("nvim").wait(hours=1).play()) == ["src/ws.py:42"]
