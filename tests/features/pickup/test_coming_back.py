"""Coming back: a note for each branch, the return screen, `/resume`, `/rerun` and the user's own first step."""

import pytest

from pair.features.pickup.trail import spans_since
from pair.models.work import Touch
from pair.replay.player import Player
from tests.support.worked_day import CART, WS, notes, worked_day

STUB = WS + "\nexport function retryBudget() {\n  // TODO: cap at five tries\n}\n"
TIMEOUT = "export const RECONNECT_TIMEOUT_MS = 30000;"


@pytest.fixture
def day(story, monkeypatch):
    return worked_day(story, monkeypatch).begin()


def begin_retries(day):
    day.git("checkout -b retries").say("/goal cap the retries").say("/plan write the budget; log each try")
    day.edit("src/ws.ts", 3, TIMEOUT).save("src/ws.ts").write("src/ws.ts", STUB.replace("5000", "30000"))
    return day.pytest("test_backoff", place="tests/test_ws.py:2")


def hotfix(day):
    day.git("checkout -b hotfix main").say("/goal mend the rate").edit("src/cart.py", 1, "RATE = 2")
    return day.save("src/cart.py").commit("Charge the new rate")


@pytest.mark.parametrize("put_away", ["stash", "commit -am wip"])
def test_a_session_that_crosses_branches_leaves_each_its_own_note(day, put_away):
    begin_retries(day).git(put_away)
    played = hotfix(day).say("/end").play()
    kept = dict(played.rows("SELECT branch, text FROM note"))
    assert kept.keys() == {"retries", "hotfix"}
    assert "RECONNECT_TIMEOUT_MS in src/ws.ts is now 30000 (was 5000)" in kept["retries"]
    assert "test_backoff still fails" in kept["retries"]
    assert "retryBudget() is unfinished" in kept["retries"]
    assert 'Committed "Charge the new rate"' in kept["hotfix"]
    assert not any(word in kept["hotfix"] for word in ("RECONNECT", "test_backoff", "retryBudget", "budget"))
    assert "rate" not in kept["retries"].lower()
    assert "On retries:\n✓ RECONNECT" in played.said("'s end: ")[0]


def test_switching_back_in_the_session_brings_the_note_the_goal_the_steps_and_the_red_test(day):
    begin_retries(day).git("stash")
    hotfix(day).say("/runs").git("checkout retries").git("stash pop").say("/runs").say("/plan").say("/back")
    played = day.say("/end").play()
    assert played.said("Last time:")[0].startswith("Last time: today · cap the retries · on retries\n✓ RECONNECT")
    assert ["○ red: test_backoff" in runs for runs in played.said("pytest -q (")] == [False, True]
    assert [text.partition("back.")[2] for text in played.said("own note")] == [" First there: fix test_backoff.", ""]
    assert played.said("Goal: ")[-1] == "Goal: cap the retries"
    assert "write the budget" in played.said("→")[-2]
    (screen,) = played.said("Your last edits")
    assert f"src/ws.ts:3\n  │ {TIMEOUT}" in screen
    assert "RATE" not in screen
    assert played.said("First: fix test_backoff", "nvim")
    kept = played.rows("SELECT branch, text FROM note")
    assert [branch for branch, _ in kept] == ["hotfix", "retries"]
    assert "test_backoff" not in kept[0][1]
    assert "Charge" not in kept[1][1]


def test_days_later_each_branch_greets_with_its_own_note_and_a_new_one_with_the_last(day):
    begin_retries(day).git("commit -am wip").next_day()
    hotfix(day).say("/end").close("nvim").close("chat").git("checkout retries").after(days=5).open("nvim").open("chat")
    day.say("/runs").say("r").close("nvim").close("chat").after(hours=2).git("checkout -b other main").open("chat")
    played = day.play()
    headings = [text.split("\n")[0] for text in played.said("Last time:")]
    assert headings[1:] == [
        "Last time: Tuesday · cap the retries · on retries",
        "Last time: Wednesday · mend the rate · on hotfix",
    ]
    assert played.said("○ red: test_backoff")
    assert played.received("jump")[-1]["file"].endswith("tests/test_ws.py")


@pytest.mark.parametrize(("before", "goal"), [(hotfix, "cap the retries"), (lambda day: day.say("/goal tidy"), "tidy")])
def test_switching_back_next_day_brings_the_goal_unless_a_new_one_was_just_stated(day, before, goal):
    begin_retries(day).git("commit -am wip").say("/end").git("checkout main").after(days=1).move("README.md", 2)
    assert before(day).git("checkout retries").play().said("Goal: ")[-1] == f"Goal: {goal}"


def test_a_goal_that_was_taken_up_gives_way_to_that_of_the_next_branch(day):
    begin_retries(day).git("commit -am wip").next_day()
    hotfix(day).say("/end then deploy").close("nvim").close("chat").after(days=1).begin().say("r")
    assert day.git("checkout retries").play().said("Goal: ")[-2:] == ["Goal: mend the rate", "Goal: cap the retries"]


def test_the_greeting_offers_the_unfinished_goal_and_one_key_takes_it_up(day):
    begin_retries(day).say("/plan done 1").next_day().say("r")
    played = day.play()
    assert played.said("Unfinished: ") == ["Unfinished: cap the retries, with the open step: log each try."]
    assert played.rows("SELECT text FROM goal WHERE session_id = 2") == [("cap the retries",)]
    assert played.rows("SELECT text, state FROM step WHERE session_id = 2") == [("log each try", "next")]
    assert played.said("log each try")[-1] == "Plan:\n→ 1 log each try"


def test_a_goal_whose_work_is_committed_is_not_offered(day):
    assert not hotfix(day).next_day().play().said("Unfinished: ")


def test_the_return_screen_follows_moved_code_and_names_what_others_changed(day):
    day.edit("src/cart.py", 5, "    return sum(items) * RATE").save("src/cart.py").commit("Apply the rate")
    day.say("/note rounding is still wrong")
    day.pytest("test_total", error="assert 3 == 4", place="src/cart.py:5").next_day()
    day.write("src/cart.py", "import math\n" + CART.replace("sum(items)", "sum(items) * RATE"))
    day.git("commit -am 'Import math' --author 'Ada <ada@example.com>'")
    day.write("src/ws.ts", STUB).git("commit -am Elsewhere --author 'Ada <ada@example.com>'")
    played = day.say("where was I?").say("/now").play()
    screen, now = played.said("Your last edits")
    assert now.startswith(screen)
    assert "src/cart.py:6\n  │ return sum(items) * RATE" in screen
    assert "\n  assert 3 == 4\n  $ pytest -q\n  /rerun #" in screen
    assert "First: fix test_total, in src/cart.py:6" in screen
    assert "rounding is still wrong" in screen
    assert now.count("✗ test_total") == 1
    assert screen.endswith("Changed by others since\n± src/cart.py, in 1 commit\n  Ada: Import math")


def test_rerun_runs_the_failing_command_in_its_shell_and_never_one_with_a_secret(day):
    check = "sh <(cat check.sh)"
    day.say("/rerun").run(check, 1, "error: no", shell="bash").write("check.sh", "exit 0\n")
    day.say("/rerun").run("sh deploy.sh --password=hunter2hunter2", 1, "error: no").say("/rerun")
    played = day.play()
    assert played.said("Nothing is red.")
    assert played.rows("SELECT command, folder, exit FROM run WHERE route = 'rerun'") == [(check, ".", 0)]
    assert played.said("holds a secret")


def test_rerun_from_the_chat_has_the_editors_environment(day, monkeypatch):
    connect = Player._connect

    def with_environment(player, client, **hello):
        return connect(player, client, **hello, env={"PATH": "/usr/bin:/bin", "VIRTUAL_ENV": client})

    monkeypatch.setattr(Player, "_connect", with_environment)
    played = day.run("sh check.sh", 1, "error: no").write("check.sh", 'test "$VIRTUAL_ENV" = nvim').say("/rerun").play()
    assert played.rows("SELECT exit FROM run WHERE route = 'rerun'") == [(0,)]


def test_one_edit_all_over_a_file_does_not_crowd_out_what_was_typed():
    typed = Touch(file="a.py", lines=[(7, 1, 10.0)])
    formatted = Touch(file="b.py", lines=[(line, 2, 20.0) for line in range(1, 90, 10)])
    places = [(span.file, span.first) for span in spans_since([typed, formatted], 0)]
    assert places == [("a.py", 7), ("b.py", 1), ("b.py", 11)]


def test_the_users_step_is_placed_at_what_it_names_and_stands_until_code_changes(day):
    day.write("src/cart.py", CART.replace("not items", "len(items) == 0")).edit("src/ws.ts", 3, TIMEOUT)
    day.save("src/ws.ts").ex(":Pair end ask whether empty may take None").after(days=1).move("README.md", 2).pytest(
        "test_total"
    )
    day.next_day().edit("src/cart.py", 1, "RATE = 2").save("src/cart.py")
    steps = [lines[-1] for lines in notes(day)]
    assert steps[:2] == ["Tomorrow, first: ask whether empty may take None, in src/cart.py:9."] * 2
    assert steps[2].startswith("Tomorrow, first: fix test_total")


def test_reading_is_listed_under_the_note_and_the_cursor_is_no_place(day):
    day.move("README.md", 2).next_day().say("/end").close("nvim").close("chat").after(days=1).open("nvim")
    day.move("src/cart.py", 1).move("src/cart.py", 4).move("src/ws.ts", 5).close("nvim").after(days=1).open("chat")
    played = day.play()
    assert played.said("Last time:")[-1].endswith("you left off.\nSince then you read src/ws.ts and src/cart.py.")


@pytest.mark.parametrize(
    "come_back", [lambda day: hotfix(day).git("checkout retries"), lambda day: day.next_day()], ids=["switch", "night"]
)
def test_the_return_screen_tells_of_a_stash_only_while_it_is_there(day, come_back):
    day.git("checkout -b retries").edit("src/ws.ts", 3, TIMEOUT).save("src/ws.ts").git("stash")
    played = come_back(day).say("/back").git("stash pop").say("/back").play()
    assert ["in the stash" in screen for screen in played.said("→ First: ")] == [True, False]


@pytest.mark.parametrize("then", [lambda day: day, lambda day: hotfix(day.commit("Wait")).git("checkout retries")])
def test_the_last_edits_leave_out_one_that_was_undone(day, then):
    day.git("checkout -b retries").edit("src/ws.ts", 3, TIMEOUT).edit("src/ws.ts", 10, "  return 0;")
    day.edit("src/ws.ts", 10, "  return tries * 2;").save("src/ws.ts")
    (screen,) = then(day).say("/back").play().said("Your last edits")
    edits = screen.partition("Your last edits")[2]
    assert "src/ws.ts:3" in edits
    assert "src/ws.ts:10" not in edits


@pytest.mark.parametrize("between", [lambda day: day, lambda day: day.next_day()], ids=["at once", "next day"])
def test_the_last_edits_leave_out_a_path_that_is_gone(day, between):
    day.edit("src/ws.ts", 3, TIMEOUT).save("src/ws.ts").edit("src/cart.py", 1, "RATE = 2").save("src/cart.py")
    (screen,) = between(day).git("mv src/cart.py src/basket.py").say("/back").play().said("Your last edits")
    edits = screen.partition("Your last edits")[2]
    assert "src/ws.ts:3" in edits
    assert "cart.py" not in edits
