"""The `crash` trigger, and that nothing nags under a watcher or is said stale after a restart."""

import pytest

from pair.replay.player import Player
from tests.support.story import pytest_output

LIBRARY = '  File "/usr/lib/python3.11/json/decoder.py", line 3, in decode\n    pass\n'
OWN = 'Traceback (most recent call last):\n  File "src/ws.py", line 7, in load\n    pass\n'
ERROR = "ValueError: Expecting value\n"
WATCH, WAITS = "ptw .", "[ptw] Current runner args: []\n\nControls:\n> Enter: Invoke test runner\n"


@pytest.fixture
def day(story, monkeypatch):
    """`day.cycle(output)` is a watcher that prints that, in a hidden terminal."""
    do, printed = Player._do, []

    async def with_watcher(player, step):
        if step.do != "start":
            return await do(player, step)
        printed.append(step.command)
        return await player._shell.send("output", command=WATCH, text="".join(printed), hidden=True)

    monkeypatch.setattr(Player, "_do", with_watcher)
    day = story(level="chatty").open("nvim").open("chat").after(minutes=1)
    day.cycle = lambda output: day.do("start", command=f"[ptw] run {len(day.lines)}\n{output}{WAITS}")
    return day


def remarks(day):
    return [text for (text,) in day.wait(seconds=20).play().rows("SELECT text FROM remark")]


def test_a_crash_that_nobody_watched_is_told_once_with_its_cause(day):
    assert remarks(day.run("python app.py", 1, OWN + ERROR, hidden=True)) == [
        "`python app.py` crashed while you looked elsewhere, in src/ws.py:7: ValueError: Expecting value."
    ]


def test_a_watched_crash_is_told_only_if_the_projects_frame_is_buried(day):
    day.run("python near.py", 1, OWN + "KeyError: 1\n").run("./app", 139, "Segmentation fault\n")
    assert remarks(day.run("python app.py", 1, OWN + LIBRARY * 3 + ERROR)) == [
        "`python app.py` crashed 3 frames below your own code, in src/ws.py:7: ValueError: Expecting value."
    ]


def test_a_sanitizers_report_under_a_clean_exit_is_told(day):
    [told] = remarks(day.run("./ping", 0, "src/ws.py:12:9: runtime error: signed integer overflow\nDone.\n"))
    assert told.startswith("`./ping` exited with 0, but reported a fault, in src/ws.py:12: runtime error: signed")


def test_a_crash_that_is_mended_before_a_pause_is_withdrawn(day):
    day.edit("src/ws.py", 7).after(seconds=0).save("src/ws.py").after(seconds=0).run("./app", 139, hidden=True)
    played = day.after(seconds=0).run("./app").wait(seconds=20).play()
    assert played.rows("SELECT trigger, state FROM moment") == [("crash", "dropped")]


def an_hour_of_saves(day, output_of):
    for number in range(30):
        file = ("src/ws.py", "src/billing.py")[number % 2]
        day.edit(file, 3, f"x = {number}").save(file).cycle(output_of(number)).wait(seconds=117)
    played = day.play()
    assert played.rows("SELECT count(*) FROM run WHERE route = 'watch'") == [(30,)]
    return [trigger for (trigger,) in played.rows("SELECT trigger FROM remark")]


def test_an_hour_of_red_under_a_watcher_earns_one_remark(day):
    assert an_hour_of_saves(day, lambda number: pytest_output([f"test_{number // 5}"])) == ["failed_command"]


def test_a_watcher_that_turns_red_again_and_again_earns_two_an_hour(day):
    assert len(an_hour_of_saves(day, lambda number: pytest_output([f"test_{number}"] * (number % 2)))) == 2


def test_warnings_that_come_and_go_under_a_watcher_are_not_told_but_one_that_stays_is(day):
    def output_of(number):
        return f"  src/ws.py:3: UserWarning: draft {min(number, 20)}\n{pytest_output()}"

    assert an_hour_of_saves(day, output_of) == ["new_warning"]


def test_numbers_that_jump_at_each_save_are_told_twice_an_hour(day):
    told = an_hour_of_saves(day, lambda number: f"p95 {2**number} ms\n{pytest_output()}")
    assert told == ["number_moved"] * 2


def test_tests_on_save_that_stay_red_earn_one_remark(story):
    day = story(level="chatty", testOnSave={".": "sh check.sh"}).open("nvim")
    day.do("write", file="check.sh", text="echo 'src/ws.py:3: error: no'; exit 1")
    for number in range(8):
        day.edit("src/ws.py", 3, f"x = {number}").save("src/ws.py").wait(minutes=2)
    assert len(remarks(day)) == 1


def held_for_budget(day):
    day.run("./other", 1, "no", hidden=True).wait(seconds=10)
    return day.pytest("test_a").edit("src/ws.py", 42).save("src/ws.py").pytest("test_a").wait(seconds=5)


def test_still_fails_is_said_once_there_is_budget(day):
    assert any("still fails the same way" in text for text in remarks(held_for_budget(day).wait(seconds=70)))


def test_still_fails_is_not_said_of_code_that_has_been_saved_since(day):
    held_for_budget(day).edit("src/ws.py", 42, "mended = True").save("src/ws.py")
    assert not any("test_a" in text for text in remarks(day.wait(seconds=70)))


def test_still_fails_is_not_said_of_a_run_that_a_new_daemon_has_not_seen(day):
    assert not any(
        "test_a" in text for text in remarks(held_for_budget(day).after(seconds=30).restart().wait(minutes=3))
    )


def test_a_new_daemon_does_not_take_a_watchers_old_cycles_for_new(day):
    day.edit("src/ws.py", 3).cycle(pytest_output(["test_a"])).cycle(pytest_output(["test_a"])).cycle(pytest_output())
    played = day.restart().wait(seconds=30).cycle(pytest_output()).wait(minutes=3).play()
    assert played.rows("SELECT result FROM run") == [("red",), ("red",), ("green",), ("green",)]


@pytest.mark.parametrize("restarts", [False, True])
def test_what_a_watcher_printed_between_sessions_is_no_news_in_the_next(day, restarts):
    day.edit("src/ws.py", 3).cycle(pytest_output()).close("nvim").close("chat").wait(minutes=5)
    day.cycle(pytest_output(["test_a"])).cycle(pytest_output(["test_b"]))
    played = (day.restart() if restarts else day).open("nvim").cycle(pytest_output()).wait(minutes=1).play()
    assert played.rows("SELECT session_id, result FROM run") == [(1, "green"), (2, "green")]
