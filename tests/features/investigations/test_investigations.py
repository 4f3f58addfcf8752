"""An investigation in the course of a day, and what it may run."""

import re

import pytest

from tests.support.cart import FILES, TESTS, cart
from tests.support.model_server import Calls, ModelServer
from tests.support.story import pytest_output

RED = """F
======================================================================
FAIL: test_total (test_cart.Cart.test_total)
----------------------------------------------------------------------
Traceback (most recent call last):
  File "test_cart.py", line 5, in test_total
AssertionError: False is not true

----------------------------------------------------------------------
Ran 1 test in 0.001s

FAILED (failures=1)
"""


def test_an_investigation_while_the_user_keeps_chatting(story, snapshot):
    day = story(files=FILES | {"ship.sh": "exit 1\n"}).open("nvim").open("chat")
    day.edit("cart.py", 13, "    return count * 3").save("cart.py").commit("Raise the rate")
    day.do("write", file="cart.py", text=cart(rate=3, fee=1)).commit("Charge a fee")
    day.run(TESTS, 1, RED).run(TESTS, 1, RED).run(TESTS, 1, RED).wait(seconds=5)
    day.say("/investigate #1").meanwhile("/goal ship the new rate").after(seconds=0).restart().meanwhile("/goal")
    day.wait(minutes=4).run("sh ship.sh", 1, "no\n").say("/investigate").say("/approve 2").meanwhile("/cancel 2")
    played = day.wait(seconds=5).play()
    assert played.rows("select action from moment where trigger = 'repeated_error'") == [("investigate #1",)]
    assert played.states("task", 1) == ["queued", "running", "queued", "running", "completed"]
    assert played.states("task", 2) == ["queued", "running", "blocked", "queued", "running", "cancelled"]
    assert played.entries.index(played.messages("ship the new rate")[-1]) < played.entries.index(
        played.transitions("task", 1)[-1]
    )
    assert not list(played.player.data.glob("worktrees/*"))
    # A commit's hash depends on the time zone.
    assert re.sub(r"\b[0-9a-f]{7}\b", "HASH", played.chat) == snapshot


def test_a_fix_that_passed_is_suggested_and_can_be_undone(story):
    fix = {"path": "cart.py", "old": "count * 3", "new": "count * 2", "title": "Charge twice the count"}
    with ModelServer(Calls(("try_fix", fix))) as server:
        day = story(files=FILES, model=server.config, watcherModel=None, plan=False).open("nvim").open("chat")
        day.do("write", file="cart.py", text=cart(rate=3)).commit("Raise the rate").move("cart.py", 1)
        day.say(f"/investigate {TESTS}").wait(seconds=20).ex("Pair accept").wait(seconds=1).ex("u")
        played = day.wait(seconds=5).play()
    assert played.states("suggestion") == ["offered", "accepted", "undone"]
    assert played.said("With the model's change at cart.py:13, the command passed 2 of 2 runs.")
    assert (played.player.root / "cart.py").read_text() == cart(rate=3)


def test_a_fix_that_only_takes_back_the_latest_save_is_not_suggested(story):
    with ModelServer(Calls(("try_fix", {"path": "cart.py", "old": "count * 3", "new": "count * 2"}))) as server:
        day = story(files=FILES, model=server.config, watcherModel=None, plan=False).open("nvim").open("chat")
        day.edit("cart.py", 13, "    return count * 3").save("cart.py").commit("Raise the rate")
        played = day.say(f"/investigate {TESTS}").wait(seconds=20).play()
    assert played.said("only takes back the latest edit")
    assert played.transitions("suggestion") == []


@pytest.fixture
def marker(tmp_path):
    return tmp_path / "ran"


def test_a_remark_and_its_verdict_run_nothing(story, marker):
    day = story().open("chat")
    for _ in range(3):
        day.pytest("test_wakes", command=f"touch {marker}; pytest")
    played = day.wait(seconds=5).say("+").say("yes").restart().wait(hours=1).play()
    assert played.said("3 times running")
    assert (played.transitions("task"), marker.exists()) == ([], False)


def test_prose_and_output_are_never_the_command(story, marker):
    day = story().open("chat").run("make test", 1, pytest_output([f"test_a[`touch {marker}`]"]))
    played = day.say("/investigate reboot it").say("/investigate #1").say("/investigate #9").wait(seconds=5).play()
    assert played.rows("select params ->> 'command' from task") == [("make test",)]
    assert len(played.rows("select 1 from message where kind = 'error' and text not like 'Task 1%'")) == 2
    assert not marker.exists()


def test_a_command_that_may_do_more_than_test_waits_over_a_restart(story, marker):
    day = story().open("chat").run(f"touch {marker} && ./ship", 1, "no\n").say("/investigate").restart()
    assert day.wait(minutes=5).play().states("task")[-1] == "blocked"
    assert not marker.exists()


def test_a_masked_command_is_not_run_again(story):
    played = story().open("chat").pytest("test_a", command="API_TOKEN=hunter2hunter2 pytest").say("/investigate").play()
    assert played.said("Its command holds a secret")
    assert not played.transitions("task")
