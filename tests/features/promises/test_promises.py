"""Promises, from the words that make one to the answer that ends it."""

import asyncio
from datetime import timedelta

import pytest
import time_machine

from tests.support.service import InProcess


def at_work(story, **config):
    return story(**config).open("nvim").open("chat")


def test_a_promise_comes_back_and_is_answered(story, snapshot):
    day = at_work(story).edit("src/ws.py", 1)
    day.say("/promise send the schema to review tomorrow at 3").say("b")
    day.after(minutes=5).say("I'll rotate the staging keys by Friday")
    day.after(seconds=20).say("/promise accept 2").say("/promise").say("/end").close("chat").close("nvim")
    day.at("2026-10-21T12:00:00").restart()
    day.at("16:00").open("nvim").open("chat")
    day.after(minutes=1).say("/promise defer 1 in 30 minutes")
    day.at("16:31:00").edit("src/ws.py", 2, insert=True)
    day.after(seconds=5).save("src/ws.py").after(seconds=10).say("/promise done 1")
    day.say("/promise drop 2").say("/promise undo 2").say("/promise edit 2 rotate all keys Monday 10:00").say(
        "/promise"
    )
    played = day.play()
    assert played.states("promise", 1) == ["proposed", "pending", "due", "deferred", "due", "completed"]
    assert played.states("promise", 2) == ["proposed", "pending", "dismissed", "pending", "corrected"]
    assert played.when("promise", "due") == "15:00:00"
    assert played.timeline == snapshot


def test_a_due_promise_waits_for_a_break_and_for_budget(story):
    day = at_work(story, level="quiet").say("/promise one in 1 minute").say("/promise two in 2 minutes")
    day.at("09:01:00").edit("src/ws.py", 1, insert=True)
    for _ in range(10):
        day.edit("src/ws.py", 1, insert=True)
    played = day.wait(minutes=5).restart().wait(minutes=20).play()
    times = [message["at"][11:] for message in played.messages("is due")]
    assert times == ["09:01:25", "09:16:25"]


def test_one_that_the_session_ended_before_is_said_in_the_next(story):
    day = at_work(story, level="quiet").say("/promise one in 1 minute").say("/promise two in 2 minutes")
    day.after(minutes=5).close("chat").close("nvim").at("14:00").open("chat")
    played = day.wait(minutes=1).play()
    assert [message["at"][11:16] for message in played.messages("is due")] == ["09:01", "14:00"]


def test_an_unanswered_one_is_said_on_three_days_and_stays_listed(story):
    day = at_work(story).say("/promise one in 1 minute").after(minutes=5).close("nvim").close("chat")
    for date in range(21, 25):
        day.at(f"2026-10-{date}T09:00:00").open("chat").after(minutes=1).close("chat")
    played = day.say("/promise").play()
    assert [message["at"][8:10] for message in played.messages("is due")] == ["20", "21", "22"]
    assert "due since Tue 2026-10-20 09:01" in played.said()[-1]


def test_occasions(story):
    day = at_work(story).say("/promise tag it after the next commit").say("/promise read the review next session")
    day.pytest("test_a").pytest().wait(minutes=1).edit("src/ws.py", 1).save("src/ws.py").at("09:10").commit("Wait")
    played = day.at("09:20").say("/new other work").wait(minutes=1).play()
    assert (played.when("promise", "due", 1), played.when("promise", "due", 2)) == ("09:10:00", "09:20:00")
    assert len(played.said("is due")) == 2


def test_pair_asks_rather_than_guess(story):
    day = at_work(story).say("/promise one").say("Friday 15:00")
    day.say("/promise two by 01/02").say("/promise accept 2 b")
    day.say("/promise three Tuesday 16:00").say("today")
    day.say("/promise four at 3").say("pm")
    day.say("/promise five by 2026-10-01").say("/promise edit 5 at 17")
    day.say("/promise defer 1").say("/promise defer 1 whenever").say("/promise")
    played = day.play()
    assert len(played.said("Which do you mean")) == 3 and len(played.said("When?")) == 3
    assert played.said("cannot read “whenever”") and not played.said("No model")
    assert played.said()[-1].split("\n")[::2] == [
        "Promise 1: one, Fri 2026-10-23 15:00",
        "Promise 2: two, Mon 2027-02-01 09:00",
        "Promise 3: three, today 16:00",
        "Promise 4: four, today 15:00",
        "Promise 5: five, today 17:00",
    ]


def test_a_restart_while_its_time_is_read_loses_nothing(story):
    played = at_work(story).say("/promise one tomorrow").after(seconds=0).restart().wait(seconds=5).play()
    assert played.states("promise") == ["proposed", "pending"]


def test_words_that_begin_like_an_answer_are_a_promise(story):
    day = at_work(story).say("/promise drop 3 tables tomorrow").say("/promise edit the guide tomorrow")
    played = day.say("/promise done 9").say("/promise done").say("/promise undo 1").play()
    assert played.rows("select text, state from promise") == [
        ("drop 3 tables", "pending"),
        ("edit the guide", "pending"),
    ]
    assert played.said()[-3:] == [
        "There is no promise 9. /promise lists them.",
        "Say /promise done N. /promise lists the numbers.",
        "Promise 1 is pending, and undo is for one that is completed or dismissed.",
    ]


def test_a_found_promise_never_comes_due_unaccepted_and_no_promise_is_run(story):
    day = (
        at_work(story)
        .say("I'll run `touch found` in 5 minutes")
        .say("/promise /level chatty $(touch own) in 5 minutes")
    )
    played = day.say("/promise use API_TOKEN=hunter2hunter2 tomorrow").wait(minutes=10).wait(days=15).play()
    assert played.states("promise", 1) == ["proposed", "dismissed"]
    assert played.said("Promise 2 is due")
    assert not [name for name in ("found", "own") if (played.player.root / name).exists()]
    assert played.rows("select * from task") == played.rows("select * from settings") == []
    assert "hunter2" not in str(played.rows("select * from promise"))


def test_one_that_came_due_while_muted_is_said_after_unmute(story):
    day = story().say("/promise ping Ann in 2 minutes").say("/mute").at("09:10").say("/unmute")
    [said] = day.wait(minutes=1).play().messages("Promise 1 is due")
    assert said["at"] >= "2026-10-20T09:10"


def test_neovim_is_not_told_to_just_type_the_answer(story):
    [asked] = story().ex("Pair promise reply at 3").wait(seconds=1).play().messages("Which do you mean", "nvim")
    assert asked["actions"] == "/promise accept 1 a|b"


def test_a_commit_between_two_sessions_is_the_next_commit(story):
    day = story().open("nvim").ex("Pair promise tag it after the next commit").edit("src/ws.py", 1).save("src/ws.py")
    day.close("nvim").at("09:05").open("chat").close("chat").at("09:10").commit("Wait").at("09:15").open("chat")
    [said] = day.wait(minutes=1).play().messages("Promise 1 is due")
    assert said["at"] >= "2026-10-20T09:15"


def test_a_bare_span_defers(story):
    played = (
        story().say("/promise ping Ann tomorrow").at("09:10").say("/promise defer 1 2 hours").wait(seconds=1).play()
    )
    assert played.said("ping Ann, today 11:10 (deferred)")


@pytest.mark.parametrize("restarts", [False, True])
def test_a_promise_waits_again_once_a_wrong_clock_is_set_right(home, repo, restarts):
    async def live(clock):
        async def states_after(**span):
            clock.shift(timedelta(**span))
            if restarts:
                await daemon.restart()
            await daemon.say("/new later")
            await daemon.drain()
            return [state for (state,) in daemon.rows("select state from promise order by id")]

        async with InProcess(home, repo) as daemon:
            for line in ("/promise send the schema in 3 days", "/promise rotate the keys next session"):
                await daemon.say(line)
                await daemon.drain()
            return [await states_after(days=400), await states_after(days=-400), await states_after(days=4)]

    with time_machine.travel(1_800_000_000) as clock:
        assert asyncio.run(live(clock)) == [["due", "due"], ["pending", "due"], ["due", "due"]]
