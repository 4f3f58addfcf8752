"""Suggestions and `/drive`, through the whole engine."""

import pytest

from tests.support.model_server import Calls, ModelServer
from tests.support.scripted_judge import ScriptedJudge, adding

WS = "src/ws.py"
FIX = {"path": WS, "old": "SETTING_42 = 42", "new": "SETTING_42 = 0", "title": "reset the setting"}
WORDED = "That terminal is hidden."
UNTRIED = "not tried: Pair has seen you run no plain test command here"
SECRET = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture
def server():
    with ModelServer() as serving:
        yield serving


@pytest.fixture
def day(story, server):
    return story(model=server.config, plan=False, level="quiet").open("nvim").open("chat").move(WS, 40)


@pytest.fixture
def offered(day, server):
    server.add(Calls(("suggest", FIX)), "Try this.")
    return day.say("How?")


def line(played, number, file=WS):
    editor = [client for client in played.player.clients if client.kind == "nvim"][-1]
    return editor._buffers[file][number - 1]


def test_taken_saved_and_kept_it_is_a_fact_of_the_debrief(offered):
    played = (
        offered.edit(WS, 1, "a = 1\nb = 2")
        .restart()
        .ex("Pair accept")
        .save(WS)
        .say("/end")
        .wait()
        .say("/debrief facts")
        .play()
    )
    assert played.said("src/ws.py:42:") == [
        f"src/ws.py:42: reset the setting · {UNTRIED}\n-SETTING_42 = 42\n+SETTING_42 = 0"
    ]
    assert played.states("suggestion") == ["offered", "accepted", "kept"]
    assert (played.player.root / WS).read_text().split("\n")[42] == "SETTING_42 = 0"
    assert "✓ Kept Pair's change to src/ws.py" in played.chat


def test_taking_saves_nothing_and_is_no_edit_of_the_users(offered):
    played = offered.say("/accept").wait().play()
    assert line(played, 42) == "SETTING_42 = 0"
    assert "SETTING_42 = 42" in (played.player.root / WS).read_text()
    assert played.rows("SELECT edits FROM session") == [(0,)]
    assert played.rows("SELECT * FROM touch") == []


@pytest.mark.parametrize(
    ("then", "states"),
    [
        (lambda day: day.ex("Pair dismiss"), ["dismissed"]),
        (lambda day: day.wait(minutes=11), ["ignored"]),
        (lambda day: day.edit(WS, 42), ["ignored"]),
        (lambda day: day.edit(WS, 41).edit(WS, 43), []),
        (lambda day: day.do("write", file=WS, text="other = 1\n"), ["stale"]),
        (lambda day: day.ex("Pair accept").ex("u"), ["accepted", "undone"]),
        (lambda day: day.ex("Pair accept").edit(WS, 42), ["accepted", "edited"]),
        (lambda day: day.ex("Pair accept").edit(WS, 3).wait(minutes=11), ["accepted", "kept"]),
        (lambda day: day.ex("Pair accept").wait(minutes=11).ex("q").say("/end"), ["accepted", "kept", "undone"]),
    ],
)
def test_what_becomes_of_it(offered, then, states):
    played = then(offered).wait().play()
    assert played.states("suggestion") == ["offered", *states]


def test_changed_lines_are_refused_also_in_a_file_that_is_not_open(day, server):
    server.add(Calls(("suggest", {"path": "src/billing.py", "old": "RATE_7 = 7", "new": "RATE_7 = 8"})), "So.")
    day.say("How?").do("write", file="src/billing.py", text="RATE_7 = 70\n").ex("Pair accept").say("/accept")
    played = day.play()
    assert played.said("+RATE_7 = 8", "nvim"), "far from the cursor, Neovim gets the diff too"
    assert played.states("suggestion") == ["offered", "stale"]
    assert played.received("apply") == []
    assert len(played.said("its lines have changed")) == 2


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ({"path": ".env", "old": "A", "new": "B"}, "private"),
        ({"path": "../x.py", "old": "", "new": "B"}, "outside the project"),
        ({"path": "a.py", "old": "nowhere", "new": "B"}, "not in a.py"),
        ({"path": "a.py", "old": "= 1", "new": "= 2"}, "occurs 2 times"),
        ({"path": "a.py", "old": "x = 1", "new": "x = 1"}, "changes nothing"),
        ({"path": "a.py", "old": "x = 1", "new": 'x = "[masked]"'}, "would write [masked]"),
        ({"path": "a.py", "old": 'TOKEN = "[masked]"', "new": "TOKEN = None"}, "would lose a secret"),
        ({"path": "a.py", "old": "LONG = ", "new": "SHORT = "}, "was not shown"),
    ],
)
def test_a_bad_change_is_refused_to_the_model_and_never_offered(story, server, call, reason):
    files = {".env": "A=1\n", "a.py": f'x = 1\ny = 1\nTOKEN = "{SECRET}"\nLONG = {list(range(200))}\n'}
    server.add(Calls(("suggest", call)), "Sorry.")
    played = story(files=files, model=server.config, plan=False).open("chat").say("How?").play()
    assert reason in server.requests[1].results[0]
    assert played.transitions("suggestion") == []


def test_a_secret_survives_a_change_to_its_line_and_is_never_stored(story, server):
    call = {"path": "a.py", "old": 'connect(token="[masked]", tries=1)', "new": 'connect(token="[masked]", tries=3)'}
    server.add(Calls(("suggest", call)), "So.")
    day = story(files={"a.py": f'connect(token="{SECRET}", tries=1)\n'}, model=server.config, plan=False)
    played = day.open("nvim").move("a.py", 1).ex("Pair ask how?").ex("Pair accept").save("a.py").play()
    assert (played.player.root / "a.py").read_text() == f'connect(token="{SECRET}", tries=3)\n'
    assert not any(SECRET.encode() in file.read_bytes() for file in played.player.data.glob("sessions.sqlite*"))
    assert not any(SECRET in str(request.body) for request in server.requests)


@pytest.fixture
def remarked(story):
    with ScriptedJudge(word=adding(WORDED, fix=FIX)) as judge:
        day = story(model=judge.config, plan=False).open("nvim").open("chat").move(WS, 40).run("make")
        yield day.after(minutes=4).pytest("test_a", hidden=True).after(seconds=10).ex("ls").wait(seconds=5)


@pytest.mark.parametrize(
    ("then", "suggestion", "remark"),
    [
        (lambda day: day.say("-").ex("Pair accept"), "accepted", "useful"),
        (lambda day: day.ex("Pair dismiss"), "dismissed", "noise"),
        (lambda day: day.edit(WS, 42).edit(WS, 42, "again = 1").wait(minutes=11), "ignored", "ignored"),
        (lambda day: day.edit(WS, 43), "offered", "useful"),
    ],
)
def test_a_remarks_suggestion_decides_its_verdict(remarked, then, suggestion, remark):
    played = then(remarked).wait().play()
    assert played.said(WORDED) and played.said("not tried: /try runs your tests on it")
    assert (played.states("suggestion")[-1], played.states("remark")[-1]) == (suggestion, remark)


def test_a_secret_in_a_remarks_fix_is_taken_as_it_is_and_never_stored(story):
    with ScriptedJudge(word=adding(WORDED, fix={**FIX, "new": f"SETTING_42 = '{SECRET}'"})) as judge:
        day = story(model=judge.config, plan=False).open("nvim").move(WS, 40).run("make").after(minutes=4)
        played = day.pytest("test_a", hidden=True).after(seconds=10).ex("ls").wait(seconds=5).ex("Pair accept").play()
    assert line(played, 42) == f"SETTING_42 = '{SECRET}'"
    assert not any(SECRET.encode() in file.read_bytes() for file in played.player.data.glob("sessions.*"))


def test_taking_is_a_landing_at_which_the_steps_are_checked(story):
    with ScriptedJudge(other=Calls(("suggest", FIX))) as judge:
        day = story(model=judge.config, plan=False).open("nvim").say("/plan reset the setting; ship").say("How?")
        day.wait(seconds=20).ex("Pair accept").wait(seconds=20).play()
    assert ["Kept Pair's change to src/ws.py" in asked for asked in judge.asked["check"]] == [True]


def test_a_fix_for_a_regression_may_not_just_revert(story, server):
    files = {"cart.py": "def total(prices):\n    return sum(prices)\n"}
    revert = {"path": "cart.py", "old": "sum(prices) - off", "new": "sum(prices)"}
    mend = {"path": "cart.py", "old": "(prices):", "new": "(prices, off=0):"}
    replies = iter([Calls(("suggest", revert)), Calls(("suggest", mend)), "So.", Calls(("suggest", revert)), "Done."])
    server.respond = lambda body: next(replies) if body.get("tools") else 500
    check = "python -B -c 'import cart; cart.total([1])'"
    day = story(files=files, model=server.config, plan=False, testOnSave={".": check}).open("nvim").open("chat")
    day.save("cart.py").edit("cart.py", 2, "    return sum(prices) - off").save("cart.py").wait(seconds=5)
    played = day.say("Fix it").say("Just revert it").play()
    assert len(played.said("only takes back the latest edit")) == 1
    assert [new for (new,) in played.rows("SELECT new FROM suggestion")] == [
        '["def total(prices, off=0):"]',
        '["    return sum(prices)"]',
    ]


def edit(number):
    return "edit", {"path": WS, "old": f"SETTING_{number} = {number}\n", "new": f"SETTING_{number} = 0\n"}


def test_the_driver_makes_many_edits_and_hands_back(day, server):
    server.add(Calls(*map(edit, range(7, 19))), "Done.", Calls(edit(20)), "I cannot.")
    played = day.say("/drive zero them").say("One more").play()
    assert [line(played, number)[-3:] for number in (7, 18, 19, 20)] == ["= 0", "= 0", " 19", " 20"]
    assert "not among the tools" in server.requests[3].results[-1]
    assert played.said(f"The keyboard is yours. 12 edits, not saved: `u` undoes one at a time.\nTests: {UNTRIED}.")
    assert [message["on"] for message in played.received("drive")] == [True, False]
    assert played.rows("SELECT edits FROM session") == [(0,)]
    assert "SETTING_11 = 11" in (played.player.root / WS).read_text()


def test_a_drive_is_not_restored_after_a_restart(day, server):
    server.respond = lambda body: Calls(edit(11))
    played = day.say("/drive zero it").after(seconds=0).restart().wait().play()
    assert played.received("apply") == []
    assert played.said("keyboard is yours again")


def test_driving_needs_an_editor(story, server):
    played = story(model=server.config, plan=False).open("chat").say("/drive anything").play()
    assert played.said("No Neovim is open")
    assert played.transitions("answer") == []
