"""`/model`, `/retry`, `/clear`, `/usage` and the daily allowance."""

from importlib import import_module

import pytest

from pair import config
from pair.errors import PairError
from pair.features.model_use.counting import ASKED_JOBS, UNASKED_JOBS
from tests.support.model_server import ModelServer, events
from tests.support.partner import Partner


def counted_reply(prompt, cached, completion):
    usage = {
        "prompt_tokens": prompt,
        "completion_tokens": completion,
        "prompt_tokens_details": {"cached_tokens": cached},
    }
    said = {"index": 0, "delta": {"content": "Yes."}, "finish_reason": "stop"}
    return events({"choices": [said]}, {"choices": [], "usage": usage})


def test_model_switches_over_a_restart_and_retry_asks_it_without_the_first_answer(story):
    with Partner(answer="A poor answer.") as small, ModelServer("A good answer.", "More.", model="large") as large:
        day = story(**small.settings(), models={"big": large.config}).say("/retry").say("why?").say("/model huge")
        played = day.say("/model LARGE").restart().say("/model").say("/retry").say("and?").play()

    assert played.said("You have asked nothing") and played.said("Name one of these models: default, big.")
    assert "→ big: large at" in played.said("default: scripted")[0]
    assert "takes a short exam" in played.said("default: scripted")[0]
    assert len(small.requests) == 1
    assert [message["content"][-14:] for message in large.requests[1].body["messages"][1:3]] == [
        "why?",
        "A good answer.",
    ]
    assert not any("A poor answer." in request.text for request in large.requests)


def test_clear_leaves_the_chat_behind_and_shows_the_edits_again(story):
    with Partner() as partner:
        story(**partner.settings()).edit("src/ws.py", 3, "mine = 1").say("first?").say("/clear").say("second?").play()

    assert "first?" not in partner.asked("second?")
    assert "src/ws.py:3: mine = 1" in partner.asked("second?")


def test_usage_and_stats_keep_cached_tokens_apart_and_add_up_the_money(story):
    with Partner(answer=counted_reply(10_000, 8000, 500)) as partner:
        day = story(**partner.settings(prices={"input": 3, "cachedInput": 0.5, "output": 10}))
        played = day.say("one?").say("two?").restart().say("/usage").say("/stats").say("/usage soon").play()

    rows = [line.split() for card in played.said("cached") for line in card.splitlines() if line.startswith("answers")]
    assert rows == [["answers", "2", "4,000", "16,000", "1,000", "0.0300"]] * 2
    assert played.said("Unasked since midnight: 0 tokens of 1,000,000.") and played.said("Say /usage, or")


def test_past_the_allowance_the_rules_take_over_until_midnight_and_pair_says_so_once(story):
    with Partner() as partner:
        day = story(**partner.settings(), unaskedTokensPerDay=50).open("chat").commit("First work").say("/end")
        day.after(hours=1).restart().move("src/ws.py", 1).commit("Second work").say("still there?").say("/end")
        played = day.after(days=1).move("src/ws.py", 2).commit("Third work").wait(seconds=1).say("/end").play()

    told = [message["at"][:10] for message in played.messages("the rules take over")]
    assert told == ["2026-10-20", "2026-10-21"]
    assert played.said("An answer.") and played.said('✓ Committed "Second work"')
    assert {("First work" in text, "Third work" in text) for text in partner.debriefs} == {(True, False), (False, True)}


def test_each_job_that_usage_names_exists():
    features = ("remarks", "plans", "debrief", "knowledge", "partner", "generation", "meetings")
    classes = {name for feature in features for name in vars(import_module(f"pair.features.{feature}.jobs"))}
    assert (UNASKED_JOBS | ASKED_JOBS).keys() <= classes


@pytest.mark.parametrize("name", ["default", "two words"])
def test_a_name_that_model_could_not_reach_is_refused(name):
    with pytest.raises(PairError, match="each name should be one word"):
        config.validate({"models": {name: {"model": "m"}}}, "config")
