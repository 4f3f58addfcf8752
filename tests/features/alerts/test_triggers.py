"""When each trigger that needs no model fires, and when it does not."""

import shlex
import sys

import pytest

CART = {
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    "test_cart.py": "from cart import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n# more\n",
}
# Without its plugins pytest starts three times sooner. Without -B it would miss an edit within the same second.
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -B -m pytest -q -p no:cacheprovider"
NEW_TEST = "def test_bogo():\n    assert total([2, 2]) == 2"


def chatty(story, **header):
    return story(level="chatty", **header).open("nvim").open("chat").at("09:01:00")


def fired(played, trigger):
    return [words for (words,) in played.rows(f"SELECT words FROM moment WHERE trigger = '{trigger}'")]


def test_regression_with_real_pytest_and_a_baseline_from_before_a_restart(story):
    day = chatty(story, files=CART, testOnSave={".": PYTEST}).save("cart.py").after(seconds=5).restart()
    day.edit("cart.py", 2, "    return max(prices)").save("cart.py").wait(seconds=5)
    played = day.say("/why").say("/today").play()
    assert played.said("save before", "nvim") == ["test_total fails, in test_cart.py:4; it passed on the save before."]
    assert played.said("Score 8, by rule; bar 4.")
    assert played.said("ran      on save: ")


def test_a_new_failing_test_is_no_regression_even_beside_one(story):
    day = chatty(story, files=CART, testOnSave={".": PYTEST}).save("cart.py")
    day.edit("test_cart.py", 5, NEW_TEST).save("test_cart.py").wait(seconds=5)
    day.edit("test_cart.py", 2, "def test_empty():\n    assert total([]) == 1")
    day.do("write", file="cart.py", text="total = len\n")
    played = day.save("test_cart.py").wait(seconds=5).play()
    assert fired(played, "regression") == ["test_total fails, in test_cart.py:5; it passed on the save before."]


def test_a_new_passing_test_hides_no_regression(story):
    day = chatty(story, files=CART, testOnSave={".": PYTEST}).save("cart.py").after(seconds=5)
    day.edit("test_cart.py", 5, NEW_TEST).do("write", file="cart.py", text="total = max\n")
    played = day.save("test_cart.py").wait(seconds=5).play()
    assert fired(played, "regression") == ["test_total fails, in test_cart.py:4; it passed on the save before."]


@pytest.mark.parametrize(("typed", "regressions"), [("func TestBogo(t *testing.T) {", 0), ("return 0", 1)])
def test_with_a_runner_that_gives_no_counts_a_test_just_typed_is_new(story, typed, regressions):
    red = "--- FAIL: TestBogo (0.00s)\n    cart_test.go:1: got 0\nFAIL\nFAIL\tshop\t0.002s\nFAIL\n"
    files = {"cart_test.go": "\n", "test.sh": "cat output; ! grep -q FAIL output", "output": "ok  \tshop\t0.002s\n"}
    day = chatty(story, files=files, testOnSave={".": "sh test.sh"}).save("cart_test.go")
    played = day.edit("cart_test.go", 1, typed).do("write", file="output", text=red).save("cart_test.go").play()
    assert len(fired(played, "regression")) == regressions


def test_the_first_run_on_save_is_only_a_baseline(story):
    played = chatty(story, testOnSave={".": "exit 1"}).save("src/ws.py").wait(minutes=3).play()
    assert played.rows("SELECT result FROM run") == [("red",)]
    assert played.transitions("moment") == []


def test_repeated_error_after_an_edit_meant_to_fix_it(story):
    played = chatty(story).pytest("test_a").edit("src/ws.py", 42).save("src/ws.py").pytest("test_a").wait().play()
    assert played.said("test_a") == ["test_a still fails the same way, in src/ws.py:42, after your edit to src/ws.py."]


def test_repeated_error_three_times_running_and_not_otherwise(story):
    day = chatty(story).pytest("test_a").edit("docs/guide.md", 3).pytest("test_a")
    day.pytest().pytest("test_a").edit("src/ws.py", 42).pytest("test_a", error="KeyError")
    day.pytest("test_b").run("ls").pytest("test_b").pytest("test_b")
    assert fired(day.play(), "repeated_error") == ["test_b fails the same way, in src/ws.py:42: 3 times running."]


def test_failed_command_only_when_the_user_was_not_looking(story):
    day = chatty(story).run("make lint", 2, "boom", seconds=30).after(seconds=10).ex("ls")
    day.after(minutes=2).run("grep x y", 1, hidden=True).run("sleep 9", 130, "^C", hidden=True)
    day.at("09:10:00").move("src/ws.py", 3).move("src/ws.py", 4).at("09:10:20").run("make", 2, "boom", seconds=30)
    played = day.wait(seconds=10).play()
    [words] = fired(played, "failed_command")
    assert words.startswith("`make` failed")
    assert played.when("remark", "shown") == "09:10:24"


def test_failed_command_is_no_news_after_two_minutes(story):
    day = chatty(story).pytest("test_a", hidden=True)
    for _ in range(125):
        day.ex("ls")
    played = day.wait(seconds=10).play()
    assert played.when("moment", "dropped") == "09:03:00"
    assert played.transitions("remark") == []


def test_new_code_diagnostic_needs_a_near_and_recent_edit_that_the_cursor_has_left(story):
    def error(line, edited, seconds, cursor):
        day.after(minutes=2).edit("src/ws.py", edited).after(seconds=0).move("src/ws.py", cursor)
        day.after(seconds=seconds).do("diagnostic", file="src/ws.py", line=line, text=f"error in {line}")

    day = chatty(story)
    error(11, edited=10, seconds=59, cursor=50)
    error(22, edited=20, seconds=1, cursor=50)
    error(30, edited=30, seconds=61, cursor=50)
    error(40, edited=40, seconds=1, cursor=40)
    assert fired(day.wait(minutes=1).play(), "new_code_diagnostic") == [
        "src/ws.py:11 has an error in what you just wrote: error in 11."
    ]


def test_edit_while_red_once_for_each_run_and_file_that_it_does_not_name(story):
    day = chatty(story).pytest("test_a", place="tests/test_ws.py:4")
    day.edit("src/ws.py", 1).edit("tests/test_ws.py", 1).edit("docs/guide.md", 1)
    day.edit("src/billing.py", 1).restart().edit("src/billing.py", 2)
    day.at("09:10:59").edit("src/early.py", 1).at("09:11:01").edit("src/late.py", 1)
    day.pytest("test_a", place="tests/test_ws.py:4").edit("src/billing.py", 3).pytest().edit("src/green.py", 1)
    named = [words.rpartition(" ")[2] for words in fired(day.play(), "edit_while_red")]
    assert named == ["src/billing.py.", "src/early.py.", "src/billing.py."]


def test_an_edit_is_not_held_against_a_run_of_the_session_before(story):
    day = chatty(story).edit("src/ws.py", 1).save("src/ws.py").pytest("test_a").say("/end").wait(seconds=30)
    assert fired(day.edit("src/billing.py", 1).play(), "edit_while_red") == []


def test_stall_after_90_s_of_nothing(story):
    played = chatty(story).pytest("test_a").wait(minutes=10).play()
    assert [(entry["at"][11:], entry["text"]) for entry in played.messages("test_a")] == [
        ("09:02:30", "test_a still fails, in src/ws.py:42, and nothing has moved for 90 s.")
    ]


@pytest.mark.parametrize("act", [lambda day: day.ex("ls"), lambda day: day.run("ls")])
def test_a_key_or_a_command_is_no_stall(story, act):
    assert fired(act(chatty(story).pytest("test_a").after(seconds=89)).wait(minutes=5).play(), "stall") == []


def test_a_remark_about_a_long_command_keeps_to_30_words_and_hides_secrets(story):
    command = "API_TOKEN=hunter2hunter2 make {what} " + " ".join(f"goal{number}" for number in range(40))
    played = chatty(story).run(command, 2, "src/ws.py:3: error: " + "very " * 50, hidden=True).wait(seconds=9).play()
    [remark] = played.said("looked elsewhere")
    assert len(remark.split()) <= 30
    assert "{what}" in remark
    assert "hunter2" not in str(played.rows("SELECT * FROM moment") + played.rows("SELECT * FROM booking"))
