"""Where the goal comes from, and which chat line is taken for it."""

import pytest

from tests.support.fake_board import FakeBoard

QUESTION = "What are we doing this session?"


def goals(played):
    return [text for (text,) in played.rows("SELECT text FROM goal ORDER BY id")]


def questions(played):
    """With no model, a line is kept as a thought."""
    return [text for (text,) in played.rows("SELECT question FROM answer UNION ALL SELECT text FROM thought")]


@pytest.mark.parametrize(
    ("branch", "said"),
    [
        ("work/7-retries", "Goal, from the board task HKD-7: Retries reach the budget"),
        ("work/8-jitter", "Goal, from the branch: jitter"),
    ],
)
def test_the_board_comes_before_the_branch_but_only_this_repositorys_space(story, tmp_path, branch, said):
    spaces = [
        {"name": "web", "prefix": "WEB", "folder": "/srv/web"},
        {"name": "hookd", "prefix": "HKD", "folder": "/x"},
    ]
    board = FakeBoard(tmp_path, spaces, {"WEB-7": "Other", "WEB-8": "Other", "HKD-7": "Retries reach the budget"})

    assert story(branch=branch, board=board.program).open("chat").play().said("Goal") == [said]


def test_a_board_that_is_not_installed_is_skipped_in_silence(story):
    played = story(board="no-such-board").open("chat").play()

    assert played.said() == ["Goal, from the branch: reconnect after sleep"]


def test_the_chat_asks_and_takes_its_next_line_but_no_command_and_no_pair_ask(story):
    day = story(branch="main").open("nvim").open("chat").say("/runs").ex("Pair ask what is this?").say("  ").restart()
    played = day.say("make retries stop").say("and why?").say("/GOAL").play()

    assert played.said(QUESTION) == [QUESTION]
    assert goals(played) == ["make retries stop"]
    assert questions(played) == ["what is this?", "and why?"]
    assert played.said()[-1] == "Goal: make retries stop"


@pytest.mark.parametrize("word", ["later", "EXIT", " Skip ", "None"])
def test_a_word_declines_and_the_next_line_is_a_question(story, word):
    played = story(branch="main").say(word).say("what now?").play()

    assert (goals(played), questions(played)) == ([None], ["what now?"])


def test_naming_the_goal_is_no_work(story):
    assert story(branch="main").say("read the code").say("/end").play().states("session")[-1] == "unnoted"


def test_a_switch_replaces_a_found_goal_but_not_a_stated_one(story):
    day = story().open("chat").do("switch", branch="feat/add-jitter").do("switch", branch="main").say("tidy up")
    played = day.do("switch", branch="fix/leak").wait(seconds=5).play()

    assert played.said() == [
        "Goal, from the branch: reconnect after sleep",
        "Goal, from the branch: add jitter",
        QUESTION,
        "Goal: tidy up",
    ]


def test_new_ends_the_session_and_asks_whatever_the_branch_says(story):
    day = story().open("chat").edit("src/ws.py", 1).ex("Pair new").say("write the docs").say("/new ship it")
    played = day.play()

    assert played.states("session")[-1] == "noted"
    assert len(played.said(QUESTION)) == len(played.said(QUESTION, "nvim")) == 1
    assert goals(played) == ["reconnect after sleep", "write the docs", "ship it"]


def test_a_goal_that_is_too_long_is_refused_and_the_chat_still_asks(story):
    played = story(branch="main").say("word " * 200).say("a short one").play()

    assert played.said("at most 500 characters")
    assert goals(played) == ["a short one"]


def test_the_goal_is_never_reported_as_done(story):
    played = story().say("/goal ship the release").edit("src/ws.py", 1).say("/end").play()

    assert "ship the release" not in played.said("✓")[0].splitlines()[1]
