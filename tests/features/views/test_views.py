"""The three views, next moves and the typed goal."""

import json

from pair.replay.player import Player
from tests.support.story import FILES

FAILING = "test_backoff"


def fates(played):
    return played.rows("select number, action, state from move order by number")


def red_day(story, **options):
    day = story(**options).open("nvim").open("chat")
    return day.edit("src/ws.py", 42, "delay = base").save("src/ws.py").pytest(FAILING)


def promised(day, count=1):
    for number in range(count):
        day.say(f"/promise send part {number + 1} in 2 minutes")
    return day.wait(minutes=3)


def test_resuming_work(story, snapshot):
    day = story().open("nvim").open("chat").say("/goal make the backoff grow")
    day.say("/plan the delay doubles; the cap holds").say("/promise send the numbers in 10 minutes")
    day.after(minutes=1).edit("src/ws.py", 42, "for attempt in range(5):\n    delay = base").save("src/ws.py")
    day.after(minutes=1).edit("tests/test_ws.py", 7, 'API_TOKEN = "hunter2hunter2hunter2"').save("tests/test_ws.py")
    day.pytest(FAILING).after(minutes=8).restart()
    day.after(minutes=14).move("src/ws.py", 43).say("/now")
    day.say("/move decline 2").say("/move undo 2").say("/move take 2").say("/move undo 2")
    day.say("/move take 1").meanwhile("/working").meanwhile("/move undo 1").say("/working")
    day.edit("src/ws.py", 43, "    delay = base * 2**attempt").save("src/ws.py").say("/end").close("nvim")
    day.at("2026-10-21T09:00:00").open("nvim").say("/now").say("/move take 5").say("/memory")
    played = day.play()

    back = played.said("Your last edits")[0]
    assert back.index("│ for attempt in range(5):\n  │     delay = base") < back.index("API_TOKEN")
    assert f"Red\n✗ {FAILING}" in back
    assert "hunter2" not in json.dumps(played.rows("select edits from trail")) + played.chat
    assert played.states("move", 1) == ["open", "taken", "taken_back"]
    assert played.states("task") == ["queued", "running", "cancelled"]
    assert played.states("move", 2) == ["open", "declined", "open", "taken", "carried_through", "taken_back"]
    assert played.states("promise")[-2:] == ["pending", "due"]
    assert played.timeline == snapshot


def test_a_short_absence_shows_no_trail_and_a_long_one_fades(story):
    day = red_day(story).after(minutes=14).say("/now").after(minutes=16).say("/now")
    for _ in range(8):
        day.after(minutes=4).move("src/ws.py", len(day.lines))
    shown = day.say("/now").play().said("Goal\n")

    assert ["Your last edits" in view for view in shown] == [False, True, False]


def test_the_trail_hides_a_file_that_was_made_private_since(story, monkeypatch):
    start = Player._start_daemon

    async def with_a_new_config(player):
        if (player.data / "sessions.sqlite").exists():
            (player.data / "config.json").write_text('{"board": null, "private": ["./hr/"]}')
        await start(player)

    monkeypatch.setattr(Player, "_start_daemon", with_a_new_config)
    day = story(files={**FILES, "hr/pay.py": "\n"}).open("nvim").open("chat")
    day.edit("hr/pay.py", 1, "bonus = 98765").save("hr/pay.py").after(minutes=20).say("/now")
    before, after = day.restart().say("/now").play().said("Goal\n")

    assert ("98765" in before, "98765" in after) == (True, False)


def test_the_trail_has_no_private_file_and_no_code_for_an_edit_that_was_thrown_away(story):
    day = story(files={**FILES, ".env": "A=1\n"}).open("nvim").open("chat")
    day.edit(".env", 1, "PLAIN=swordfish").save(".env").edit("src/ws.py", 3, "never saved").close("nvim")
    played = day.after(minutes=20).say("/now").play()

    ((edits,),) = played.rows("select edits from trail")
    assert [(file, code) for file, _, _, code, _ in json.loads(edits)] == [("src/ws.py", [])]
    assert "swordfish" not in played.chat


def test_a_guess_is_shown_as_one_and_is_no_fact(story):
    played = red_day(story, branch="main").say("/now").say("/goal").say("/end").play()

    assert f"◇ A guess: get {FAILING} passing\n  Red: {FAILING}\n  Edited: src/ws.py\n  /goal" in played.chat
    assert played.said(f"There is no goal yet. A guess: get {FAILING} passing.")
    assert "passing" not in played.rows("select facts from note")[0][0]
    assert played.transitions("task") == []


def test_a_correction_is_kept_and_what_is_stated_holds_over_a_branch_switch(story):
    day = red_day(story, branch="main").say("/goal cap the delay").restart()
    view = day.do("switch", branch="fix/other-thing").after(minutes=20).say("/now").play().said("Goal\n")[0]

    assert "◆ cap the delay\n  You said so at 09:00\n" in view
    assert f"You replaced my guess “get {FAILING} passing”" in view
    assert "If that is not it" not in view


def test_a_refused_guess_does_not_come_back(story):
    view = red_day(story, branch="main").say("/goal none").say("/now").play().said("Goal\n")[0]

    assert view.startswith("Goal\n◇ No goal\n  You replaced")


def test_a_stated_goal_outlasts_a_long_absence_as_a_guess(story):
    day = red_day(story, branch="main").say("/goal cap the delay")
    played = day.after(minutes=60).say("/now").after(minutes=60).move("src/ws.py", 2).say("/now").play()

    held, guessed = played.said("Goal\n")
    assert "◆ cap the delay" in held
    assert "◇ A guess: cap the delay\n  It was your goal until 09:00" in guessed


def test_a_guess_that_is_a_question_gets_no_full_stop(story):
    day = red_day(story, branch="main").say("/goal why does it hang?")
    played = day.after(minutes=120).move("src/ws.py", 2).say("/goal").play()

    assert played.said("A guess: why does it hang? /goal TEXT sets one.")


def test_a_card_under_the_bar_sits_in_now_and_spends_no_budget(story):
    played = red_day(story).wait(minutes=2).say("/now").pytest().say("/now").say("/move 1").play()

    assert [f"1 Find what broke {FAILING}" in view for view in played.said("Goal\n")] == [True, False]
    assert played.transitions("remark") == []
    assert played.said("Move 1 is withdrawn")
    assert played.transitions("task") == []


def test_now_has_three_cards_at_most_and_a_number_keeps_its_meaning(story):
    day = promised(story().open("chat"), 4).say("/now").say("/move decline 4").restart().say("/move 2").say("/now")
    played = day.play()

    before, after = played.said("Next moves")
    assert (before.count("Runs /"), after.count("Runs /")) == (3, 2)
    assert "2 Promise 2 is due" in before
    assert played.rows("select number from promise where state = 'completed'") == [(2,)]


def test_each_fate_is_recorded(story):
    day = promised(story().open("chat"), 5).say("/now").say("/promise done 1").say("/move decline 2")
    day.say("/move change 3 /promise drop 3").say("/move 4").say("/move undo 4").wait(hours=25)
    played = day.play()

    assert [state for *_, state in fates(played)[:5]] == [
        "carried_through",
        "declined",
        "carried_through",
        "taken_back",
        "left_alone",
    ]
    assert played.states("move", 3) == ["open", "changed", "carried_through"]
    assert played.rows("select state from promise where number in (3, 4)") == [("dismissed",), ("due",)]


def test_a_refused_command_leaves_the_card_open(story):
    day = promised(story().open("chat"))
    for line in ("/move change 1 nonsense", "/move change 1 move 1", "/move 9", "/move", "/move 1 2", "/move undo 1"):
        day.say(line)
    played = day.play()

    assert played.states("move") == ["open"]
    assert len(played.rows("select 1 from message where kind = 'error'")) == 6


def test_declined_kinds_come_later_and_wait_for_a_clear_break_until_the_tuning_is_reset(story):
    day = promised(story(level="chatty").open("nvim").open("chat"), 5)
    for number in range(1, 6):
        day.say(f"/move decline {number}")
    day.pytest(FAILING).wait(minutes=2).at("09:10:00").say("/promise one more in 2 minutes")
    day.at("09:11:50").move("src/ws.py", 5).at("09:11:55").move("src/ws.py", 9).wait(minutes=3)
    played = day.say("/now").say("/memory").say("/tuning reset").say("/now").play()

    learned, reset = played.said("Next moves")
    assert learned.index("Find what broke") < learned.index("Promise 6")
    assert reset.index("Find what broke") > reset.index("Promise 6")
    assert played.messages("Promise 6 is due")[0]["at"].endswith("09:12:55")
    assert played.said("Promise cards come later, and are said only at a clear break\n  declined 5")


def test_however_often_a_kind_is_taken_its_next_card_runs_nothing_by_itself(story):
    day = promised(story().open("chat"), 9)
    for number in range(1, 9):
        day.say(f"/move take {number}")
    played = day.say("/memory").restart().say("/now").wait(days=2).play()

    assert played.said("Promise cards come earlier\n  carried through 8")
    assert fates(played)[-1] == (9, "promise done 9", "left_alone")
    assert played.rows("select state from promise where number = 9") == [("due",)]


def test_memory_says_where_an_entry_came_from_and_corrects_it(story):
    day = story().open("nvim").open("chat").say("/constraint Stay on Python 3.10").say("/correct 1 Stay on Python 3.11")
    played = day.say("/correct 1").say("/correct 7 x").ex("Pair memory").play()

    (view,) = played.said("Knowledge\n", "nvim")
    assert "Constraint 1: Stay on Python 3.11" in view
    assert "“/correct 1 Stay on Python 3.11”" in view
    assert ":Pair source 1 · :Pair correct 1 … · :Pair forget 1" in view
    assert played.received("message")[-1]["rows"][:2] == [None, {"place": None, "action": "source 1"}]
    assert played.said("It says now: Stay on Python 3.11")
