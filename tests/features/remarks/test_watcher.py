"""Who scores and words a moment: the Watcher, its self-check, a slow server and the decision model."""

import itertools

import pytest

from pair.llm.client import ModelClient
from tests.support.model_server import Scripted
from tests.support.scripted_judge import ScriptedJudge, adding

OWN_WORDS = "`pytest -q` failed while you looked elsewhere: {}, in src/ws.py:42."
ADDED = "That terminal is hidden."


@pytest.fixture
def judge():
    with ScriptedJudge(word=adding(ADDED)) as server:
        yield server


def checked(story, judge, **config):
    """The first run begins the self-check."""
    return story(model=judge.config, plan=False, **config).open("nvim").open("chat").run("make")


def fail_unseen(day, test="test_a"):
    return day.after(minutes=4).pytest(test, hidden=True, error=f"{test}Error").after(seconds=10).ex("ls")


def in_turn(*replies):
    queue = iter(replies)
    return lambda text: next(queue)


def scores(played, trigger="failed_command"):
    return played.rows(f"SELECT scorer, score, state FROM moment WHERE trigger = '{trigger}'")


@pytest.mark.parametrize(
    ("misses", "scorer", "words"), [(1, "watcher", f"{OWN_WORDS} {ADDED}"), (2, "rule", OWN_WORDS)]
)
def test_the_self_check_runs_once_and_decides_who_scores(story, misses, scorer, words):
    with ScriptedJudge(misses, word=adding(ADDED)) as judge:
        played = fail_unseen(checked(story, judge).after(seconds=5).restart()).play()
    assert played.rows("SELECT round(auc, 2) FROM watchercheck") == [({1: 0.86, 2: 0.71}[misses],)]
    assert len(judge.asked["self-check"]) == 14
    assert [found for found, _, _ in scores(played)] == [scorer]
    assert played.said("test_a") == [words.format("test_a")]


def test_a_low_score_silence_bad_wording_and_a_model_that_is_down(story, judge):
    judge.replies["score"] = in_turn({"score": 5}, {"score": 6}, {"score": 9}, {"score": 9}, 400)
    judge.replies["word"] = in_turn(
        {"silent": True}, {"text": "It is because of src/invented.py:7"}, {"text": "it fails " * 16}
    )
    day = checked(story, judge)
    for name in "abcde":
        fail_unseen(day, f"test_{name}")
    played = day.play()
    assert scores(played) == [
        ("watcher", 5, "dropped"),
        ("watcher", 6, "dropped"),
        ("watcher", 9, "said"),
        ("watcher", 9, "said"),
        ("rule", 6, "said"),
    ]
    assert played.rows("SELECT text FROM remark") == [(OWN_WORDS.format(f"test_{name}"),) for name in "cde"]


def test_a_score_is_cached_for_30_minutes(story, judge):
    judge.replies["score"] = in_turn({"score": 1}, {"score": 2})
    day = checked(story, judge)
    for time in ("09:01:00", "09:30:59", "09:31:30"):
        day.at(time).pytest("test_a", hidden=True).after(seconds=5).pytest()
    assert [score for _, score, _ in scores(day.play())] == [1, 1, 2]


def test_drift_is_judged_from_path_and_gist_once_for_each_goal_and_file(story, judge):
    judge.replies["word"] = adding("They are off the goal.")
    day = checked(story, judge).edit("docs/guide.md", 3).after(seconds=10).edit("docs/guide.md", 3)
    played = day.edit(".env", 1, "HIDDEN=1").say("/goal sell more").edit("docs/guide.md", 3).wait(minutes=4).play()
    assert len(played.said("They are off the goal.")) == 2
    first, second = [text for text in judge.asked["score"] if "docs/guide.md" in text]
    assert all(words in first for words in ("reconnect after sleep", "# Guide"))
    assert "sell more" in second
    assert not any("HIDDEN" in request.text for request in judge.requests)


def test_drift_needs_a_model(story):
    assert story().open("nvim").edit("docs/guide.md", 3).wait(minutes=1).play().transitions("moment") == []


def test_a_slow_server_is_asked_about_less_until_it_is_quick_again(story, judge, monkeypatch):
    medians = itertools.chain([3.0], itertools.repeat(1.0))
    monkeypatch.setattr(ModelClient, "median_seconds", lambda *_: next(medians))
    day = checked(story, judge).edit("docs/slow.md", 1).pytest("test_b").wait(minutes=2)
    played = fail_unseen(day).edit("docs/quick.md", 1).wait().play()
    assert played.rows("SELECT trigger, scorer FROM moment") == [
        ("stall", "rule"),
        ("failed_command", "watcher"),
        ("drift", "watcher"),
    ]


def test_a_sure_sort_skips_the_watcher_and_the_decision_model_sees_no_contents(story, judge):
    sorts = [("noise", 0.8), ("worth", 0.8), ("noise", 0.79), ("closer", 1)]
    replies = [*({"sort": sort, "confidence": sure} for sort, sure in sorts), Scripted(held=True)]
    judge.replies["score"] = {"score": 1}
    with ScriptedJudge(sort=in_turn(*replies)) as sorter:
        day = checked(story, judge, decisionModel=sorter.config)
        fail_unseen(fail_unseen(day, "test_b")).say("+").after(minutes=1).edit("docs/guide.md", 3)
        played = fail_unseen(fail_unseen(day, "test_c"), "test_d").say("/stats").play()
    assert played.rows("SELECT scorer, state FROM moment") == [
        ("decision", "dropped"),
        ("decision", "said"),
        *[("watcher", "dropped")] * 3,
    ]
    assert "failed_command: useful 1" in sorter.asked["sort"][2]
    assert "# Guide" in judge.asked["score"][0]
    assert not any("# Guide" in text or "Error" in text for text in sorter.asked["sort"])
    assert played.said("noise 2 · worth it 1 · closer look 1; Watcher calls saved 2; its 1 remark kept 100%")
