"""Plans: the proposal, the user's own steps, landings, and the check against the facts."""

import re

import pytest

from tests.support.scripted_judge import ScriptedJudge
from tests.support.verdicts import doubting

TOTAL, BOGO = "tests/test_cart.py::test_total", "tests/test_codes.py::test_bogo"
STEPS = "the cart tests pass; the bogo code works"
PROPOSAL = "Steps: 1 the cart tests pass · 2 the bogo code works\n·· p edits the steps · /plan off drops them"
LINE = "Plan (✓ done, → next, ○ open): "


@pytest.fixture
def partner():
    with ScriptedJudge(misses=7, steps={"steps": STEPS.split("; ")}, other="An answer.") as server:
        yield server


def with_goal(story, **config):
    return story(**config).open("nvim").open("chat")


def planned(story, steps=STEPS, **config):
    return with_goal(story, **config).say(f"/plan {steps}").at("09:01:00")


def steps(played):
    return played.rows("SELECT state, text FROM step WHERE state NOT IN ('dropped', 'shelved') ORDER BY position")


def spend_budget(day):
    """Until 09:04:04."""
    return day.at("09:01:00").run("make", 2, "boom", hidden=True).after(seconds=10)


def test_a_proposal_is_kept_by_doing_nothing_and_carried_to_the_end(story, partner, snapshot):
    def claim(text):
        return {
            "done": [{"step": 2, "fact": fact, "quote": "bogo"} for fact in re.findall(r"(f[0-9]+): .*bogo", text)[:1]]
        }

    partner.replies["check"] = claim
    day = with_goal(story, model=partner.config).after(minutes=11).say("p").pytest(TOTAL).pytest().restart()
    day.after(seconds=10).say("what now?").after(minutes=4).commit("Add the bogo code")
    played = day.after(seconds=10).say("/plan").say("/today").play()
    assert played.said("Steps:", "nvim") == [PROPOSAL]
    assert played.states("remark") == ["shown", "waiting", "seen"]
    assert played.states("step", 2) == ["proposed", "open", "next", "done"]
    assert [message["text"] for message in played.received("compose", "chat")] == [f"/plan {STEPS}"]
    assert f"{LINE}✓ 1 the cart tests pass · → 2 the bogo code works (next)" in partner.asked["other"][0]
    assert re.sub(r"127.0.0.1:[0-9]+|\b[0-9a-f]{7}\b", "…", played.timeline) == snapshot


def test_a_proposal_waits_for_a_break(story, partner):
    day = story(model=partner.config, branch="main").open("nvim").open("chat").edit("src/ws.py", 1, insert=True)
    played = day.ex("Pair goal sell more").edit("src/ws.py", 1, insert=True).wait(minutes=1).play()
    assert played.when("remark", "shown") == "09:00:19"


def test_nothing_is_proposed_for_one_step_or_with_plan_off(story, partner):
    played = planned(story, "mine; yours", model=partner.config, plan=False).say("/goal another").wait().play()
    assert partner.asked["steps"] == []
    assert played.said("Plan:\n→ 1 mine\n○ 2 yours")
    partner.replies["steps"] = {"steps": ["fix the typo"]}
    played = with_goal(story, model=partner.config).wait(minutes=1).play()
    assert len(partner.asked["steps"]) == 1
    assert played.transitions("step") == played.transitions("remark") == []


def test_an_unsaid_proposal_waits_for_budget_and_is_in_no_line_or_check(story, partner):
    day = spend_budget(story(model=partner.config, branch="main").open("nvim").open("chat")).say("/goal sell more")
    day.pytest(TOTAL).pytest().after(seconds=10).say("p").say("what now?")
    played = day.wait(minutes=5).play()
    assert played.received("compose", "chat")[0]["text"] == f"/plan {STEPS}"
    assert "the cart tests" not in partner.asked["other"][0]
    assert played.states("step") == ["proposed", "open", "next"]
    assert played.when("step", "open") == played.messages("Steps:")[0]["at"][11:] == "09:04:04"


def test_the_users_steps_beat_a_proposal_on_its_way(story, partner):
    played = with_goal(story, model=partner.config).say("/plan mine; all mine").wait(minutes=5).play()
    assert played.said("Steps:") == []
    assert steps(played) == [("next", "mine"), ("open", "all mine")]


def test_steps_that_begin_a_session_beat_the_proposal_for_the_goal_that_it_takes_over(story, partner):
    day = story(model=partner.config, branch="main").open("chat").say("/goal sell more")
    played = day.after(minutes=50).say("/plan mine; all mine").wait(minutes=5).play()
    assert played.said("Goal, from the last session: sell more")
    ours = "SELECT state, text FROM step WHERE session_id = 2 ORDER BY id"
    assert played.rows(ours) == [("next", "mine"), ("open", "all mine")]


def test_a_goal_after_none_gets_its_proposal(story, partner):
    day = with_goal(story, model=partner.config).say("/goal none").say("/goal sell more")
    assert day.wait(minutes=1).play().said("Steps:") == [PROPOSAL]


def test_editing_keeps_a_done_step_and_the_goal_or_off_clears_them(story):
    day = planned(story, "a; b; c").say("/plan done 2").say("/plan b; d").restart().say("/plan undo 1")
    day.say("/plan done 7").say("/plan ;").say("/plan off").say("/plan e; f").say("/goal another").say("/plan")
    played = day.play()
    assert [text.split("\n")[1:] for text in played.said("Plan:\n")] == [
        ["→ 1 a", "○ 2 b", "○ 3 c"],
        ["→ 1 a", "✓ 2 b", "○ 3 c"],
        ["✓ 1 b", "→ 2 d"],
        ["→ 1 b", "○ 2 d"],
        ["→ 1 e", "○ 2 f"],
    ]
    assert played.said("N from 1 to 2.")
    assert played.said("A plan has 1 to 12 steps")
    assert steps(played) == []


def test_without_a_model_a_step_is_done_when_it_names_the_fact(story):
    day = planned(story).pytest(TOTAL, BOGO).commit("Tidy up").after(seconds=10).pytest()
    played = day.after(seconds=10).say("/end").after(minutes=1).edit("src/ws.py", 1).say("/plan").play()
    line = "done: the cart tests pass; next: the bogo code works"
    assert played.said("done: ") == played.said("done: ", "nvim") == [line]
    assert [message.get("seconds") for message in played.received("message") if message["text"] == line] == [8]
    [debrief] = played.said("Tomorrow")
    assert re.search("✓ .*he cart tests pass", debrief)
    assert re.search("○ open: .*he bogo code works", debrief)
    assert played.said("There are no steps.")


def test_the_check_waits_for_a_break_and_goes_by_the_facts_as_they_are_then(story):
    played = (
        planned(story).pytest(TOTAL).edit("src/ws.py", 1).pytest().after(seconds=0).pytest(TOTAL).wait(minutes=1).play()
    )
    assert played.states("plan") == ["settled", "landed", "checking", "settled"]
    assert played.states("step") == ["proposed", "open", "next"]
    assert played.said("done: ") == []


def test_undo_holds_against_the_fact_that_finished_the_step(story):
    day = planned(story).pytest(TOTAL).pytest().after(seconds=5).say("/plan undo 1").commit("Tidy up")
    assert day.wait(minutes=1).play().states("step")[-3:] == ["done", "open", "next"]


def test_a_steps_state_never_waits_for_budget_but_its_line_does(story):
    played = spend_budget(planned(story)).pytest(TOTAL).pytest().wait(minutes=5).play()
    assert played.when("step", "done") == "09:01:11"
    assert played.messages("done: ")[0]["at"][11:] == "09:04:04"


def test_a_held_done_line_is_dropped_if_the_plan_changes(story):
    day = spend_budget(planned(story)).pytest(TOTAL).pytest().say(f"/plan {STEPS}; ship it")
    played = day.after(minutes=5).say("/today").play()
    [today] = played.said("done: ")
    assert "held     plan, for the budget: done: the cart" in today
    assert "quiet    plan, since the plan changed: done: the cart" in today


def test_a_done_line_waits_30_minutes_at_most(story):
    day = planned(story, "test_a passes; test_b passes; test_c passes", level="quiet")
    for name, time in (("test_a", "09:01:00"), ("test_b", "09:17:00"), ("test_c", "09:20:00")):
        day.at(time).pytest(name).pytest()
    played = day.wait(minutes=40).play()
    assert [state for state, _ in steps(played)] == ["done"] * 3
    assert len(played.said("done: ")) == 2
    [(last,)] = played.rows("SELECT max(id) FROM moment WHERE trigger = 'plan'")
    assert played.when("moment", "dropped", last) == "09:50:01"


def test_a_step_that_shares_words_with_a_commit_is_judged_on_its_diff(story, partner):
    partner.judge = doubting("bogo")
    partner.replies["check"] = lambda text: {
        "done": [{"step": 2, "fact": re.findall(r"(f[0-9]+): ", text)[0], "quote": "bogo"}]
    }
    day = planned(story, model=partner.config).edit("src/ws.py", 3, "# TODO: bogo").save("src/ws.py")
    played = day.commit("Start on bogo").wait(minutes=1).play()
    assert "+# TODO: bogo" in partner.judged[-1]
    assert [state for state, _ in steps(played)] == ["next", "open"]


def test_a_mistyped_mark_never_replaces_the_steps(story):
    day = planned(story, "a; b; c").say("/plan done 1 2").say("/plan done #2").say("/plan undo 1, 3")
    played = day.say("/plan show").play()

    assert len(played.said("with N from 1 to 3")) == 3
    assert played.said("/plan off drops them")
    assert played.rows("select text from step where state != 'dropped'") == [("a",), ("b",), ("c",)]
