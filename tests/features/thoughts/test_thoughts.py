"""Thinking aloud in the chat, the next step in one's own words, and `where was I?`."""

import pytest

from pair.features.thoughts.lines import asks_where_i_was, next_step_in
from tests.support.worked_day import notes, worked_day

STEPS = {
    "tomorrow: cap the retries": "cap the retries",
    "Tomorrow, first: cap the retries": "cap the retries",
    "tomorrow cap the retries": "cap the retries",
    "Tomorrow I’ll send Ann the schema": "send Ann the schema",
    "tomorrow morning - rerun CI": "rerun CI",
    "next, fix onClose()": "fix onClose()",
    "next check why it fails": "check why it fails",
    "next fix tests": "fix tests",
    "Next step is to drop the cache": "drop the cache",
    "next up: the docs": "the docs",
    "next time, try a pool": "try a pool",
}
NO_STEPS = [
    *("next.js crashes", "next() throws on an empty list", "next week we ship", "next build fails on CI", "next"),
    *("tomorrow is a holiday", "tomorrow's demo is at ten", "next, why does it hang", "tomorrow: ship or not?"),
    *("next, can you add a test", "next: explain this function", "nextTick is slow", "next to the pool is a cache"),
]


@pytest.fixture
def day(story, monkeypatch):
    return worked_day(story, monkeypatch)


def edited(day):
    return day.edit("src/cart.py", 1, "RATE = 3").save("src/cart.py")


def test_a_step_is_told_from_a_line_that_only_begins_like_one():
    assert {line: next_step_in(line) for line in STEPS} == STEPS
    assert [line for line in NO_STEPS if next_step_in(line)] == []


def test_the_ways_to_ask_where_one_was():
    asking = ["where was I?", "Where were we", "ok, where did I leave off yesterday?", "what was I working on again?"]
    others = ["where was I setting the timeout?", "where is the cache?", "what was I thinking"]
    assert [line for line in asking + others if asks_where_i_was(line)] == asking


def test_lines_are_kept_masked_recalled_and_forgotten_and_the_set_up_is_told_once(day):
    edited(day.begin().say("skip")).say("we tried the walrus pool yesterday, API_TOKEN=abc123def456")
    day.say("is the lock needed?").move("src/ws.ts", 9).say("/note the jitter belongs here").next_day().say("skip")
    day.say("what did we say about the walrus pool?").say("where was I").say("/forget session 1 --yes")
    played = day.play()
    first, second, third = played.said("Kept")
    assert "pair setup" in first
    assert (second, third) == ("Kept. An answer would need a model.", "Kept, at src/ws.ts:9.")
    assert "the user: we tried the walrus pool yesterday, API_TOKEN=[masked]" in played.said("best matches")[0]
    assert played.said("You wrote")[-1].endswith("the jitter belongs here (src/ws.ts:9)")
    assert played.rows("select * from thought") == played.rows("select * from message where text like '%jitter%'") == []


def test_a_question_with_no_model_earns_a_note(story):
    played = story().open("chat").say("is the lock needed?").say("/end").play()
    assert played.said('✓ Asked "is the lock needed?"')


def test_a_step_said_before_any_work_or_note_is_kept(day):
    day.begin().say("tomorrow I'll send Ann the schema")
    assert notes(day)[0][-1].startswith("Tomorrow, first: send Ann the schema")


def test_a_thought_may_be_a_promise_and_a_step_is_none(day):
    day.begin().say("skip").say("tomorrow I'll send Ann the schema").say("I'll send Bo the budget by Friday 15:00")
    assert day.play().rows("select text from promise") == [("send Bo the budget",)]


def test_where_was_i_is_answered_from_the_note_and_is_not_the_goal(day):
    played = edited(day.begin()).next_day().say("where was I?").play()
    assert "✓ RATE in src/cart.py is now 3 (was 1)\n→ First: commit" in played.said("Your last edits")[0]
    assert played.rows("select text from goal") == [(None,), (None,)]


def test_a_decision_is_a_line_of_the_note_and_the_plan_and_errors_are_in_recall(day):
    edited(day.begin()).say("/plan tame the walrus; ship").say("/decide keep one socket for each tab")
    day.pytest("test_reconnect", error="ZeroDivisionError: quota exhausted").next_day()
    played = day.say("/recall walrus").say("/recall quota exhausted").say("/forget 1").play()
    assert '✓ Recorded the decision "keep one socket for each tab".' in played.said("'s end: ")[0]
    plan, error = played.said("best matches")
    assert "its plan: → 1 tame the walrus" in plan
    assert "an error: test_reconnect: ZeroDivisionError: quota exhausted" in error
    assert played.rows("select * from note where text || facts || body like '%one socket%'") == []
