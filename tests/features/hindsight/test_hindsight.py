"""Attempts, failures that come back, and the history of a function."""

import pytest

from pair.ui.chat.markdown import markdown_rows
from tests.support.worked_day import worked_day

WS = """TIMEOUT = 5


def connect(url):
    socket = dial(url)
    socket.wait(TIMEOUT)
    return socket


def close(socket):
    socket.shut()
"""
FILES = {"src/ws.py": WS, "tests/test_ws.py": "def test_wake():\n    assert wake()\n", "docs/a.md": "Words.\n"}
TIMED_OUT = {"place": "src/ws.py:6", "error": "TimeoutError: no answer"}
TOMORROW = "2026-10-21T09:00:00"


@pytest.fixture
def day(story):
    return story(files=FILES).open("nvim").open("chat").say("/goal wake up")


def write(day, line, text, file="src/ws.py"):
    return day.after(seconds=20).edit(file, line, text).save(file).after(seconds=5)


def red(day):
    return day.pytest("test_wake", **TIMED_OUT)


def attempts(played):
    return [text for (text,) in played.rows("SELECT text FROM entry WHERE kind = 'attempt' ORDER BY slot")]


def mended_yesterday(day):
    write(red(day), 1, "TIMEOUT = 30").pytest().say("/end")
    return day.at(TOMORROW).say("/goal tidy")


def test_what_was_tried_yesterday_is_listed(day):
    red(write(red(day), 1, "TIMEOUT = 30"))
    write(day, 1, "TIMEOUT = 5")
    red(write(day, 5, "    socket = dial(url, retry=True)"))
    write(day, 5, "    socket = redial(url)").pytest().say("/end")
    played = day.at(TOMORROW).say("what did we try yesterday?").play()
    assert attempts(played) == [
        "Tried a change to TIMEOUT, and took it out. With it, test_wake still failed: TimeoutError: no answer\n"
        "src/ws.py:1\n- TIMEOUT = 5\n+ TIMEOUT = 30",
        "Tried a change to connect(), and took it out. With it, test_wake still failed: TimeoutError: no answer\n"
        "src/ws.py:5\n-     socket = dial(url)\n+     socket = dial(url, retry=True)",
    ]
    (answer,) = played.said("best matches first")
    assert answer.count("\n- Session of 2026-10-20 (goal: wake up), an attempt: Tried") == 2
    shown = ["".join(text for _, text in row).strip() for row in markdown_rows(answer, 200)]
    assert {"- TIMEOUT = 5", "+ TIMEOUT = 30"} <= set(shown)


def test_a_change_that_broke_a_test_is_an_attempt_only_if_it_is_put_back(day):
    red(write(day.pytest(), 6, "    socket.wiat(1)"))
    write(day, 6, "    socket.wait(1)").pytest()
    red(write(day, 11, "    socket.kill()"))
    played = write(day, 11, "    socket.shut()").play()
    assert [text.partition(",")[0] for text in attempts(played)] == ["Tried a change to close()"]


def test_a_debug_print_and_a_change_that_lasted_to_the_green_are_no_attempts(day):
    red(write(red(day), 5, "    print(url)\n    socket = dial(url)"))
    red(write(day, 1, "TIMEOUT = 30"))
    day.edit("src/ws.py", 5, "").save("src/ws.py").pytest()
    assert attempts(write(day, 1, "TIMEOUT = 5").pytest().play()) == []


def test_an_attempt_is_masked_and_forgotten_with_its_session(day):
    red(write(red(day), 1, 'API_TOKEN = "ghp_16C7e42F292c6912E7710c838347Ae178B4a"'))
    write(day, 1, "TIMEOUT = 5")
    played = day.say("/recall attempt").say("/forget session 2026-10-20 --yes").wait(minutes=1).play()
    assert "API_TOKEN" in played.said("an attempt")[0]
    assert "16C7e42F" not in played.chat
    assert attempts(played) == []


def test_a_failure_that_returns_is_told_with_its_fix(day):
    red(write(mended_yesterday(day), 1, "TIMEOUT = 5")).wait(seconds=30).ex("Pair jump")
    played = red(day).wait(minutes=5).say("/fixed").play()
    told = "test_wake failed this way yesterday, and passed after a change to TIMEOUT."
    assert played.said("Jump for the diff") == [f"{told} This code lacks that change. Jump for the diff."]
    diff = "\nsrc/ws.py:1\n- TIMEOUT = 5\n+ TIMEOUT = 30"
    assert played.said(diff, "nvim") == played.said(diff) != []


def test_it_is_told_on_a_branch_that_lacks_the_fix(day):
    day.do("switch", branch="fix/wait")
    write(red(day), 1, "TIMEOUT = 30").pytest().commit("Wait longer").do("switch", branch="fix/reconnect-after-sleep")
    played = red(day.after(seconds=10)).wait(minutes=1).play()
    assert ", on fix/wait, and passed after a change to TIMEOUT." in played.said("failed this way")[0]


def test_a_command_that_came_between_is_named(day):
    red(day).run("git status").run("docker compose up -d").pytest().say("/end")
    played = red(day.at(TOMORROW).say("/goal tidy")).wait(minutes=1).play()
    assert played.said("failed this way") == [
        "test_wake failed this way yesterday, and passed after `docker compose up -d`, with no change to the code."
    ]


def test_another_failure_of_that_test_or_one_just_mended_prompts_nothing(day):
    mended_yesterday(day).pytest("test_wake", place="src/ws.py:6", error="KeyError: 'url'").wait(minutes=1)
    write(day, 1, "TIMEOUT = 31").pytest()
    write(day, 1, "TIMEOUT = 30").pytest("test_wake", place="src/ws.py:6", error="KeyError: 'url'")
    assert day.wait(minutes=1).play().rows("SELECT 1 FROM moment WHERE trigger = 'seen_before'") == []


def test_it_is_withdrawn_when_the_test_passes(day):
    red(mended_yesterday(day).edit("docs/a.md", 1, "Typing").after(seconds=0)).after(seconds=0)
    played = day.pytest().wait(minutes=1).play()
    assert played.rows("SELECT state FROM moment WHERE trigger = 'seen_before'") == [("dropped",)]
    assert played.said("failed this way") == []


@pytest.mark.parametrize("is_taken_out", [False, True])
def test_a_new_block_that_ends_like_the_one_above_is_an_attempt_only_once_it_is_gone(story, is_taken_out):
    first, new, last = (f"function {name}() {{\n  {name}Socket();\n}}\n\n" for name in ("open", "wake", "close"))
    day = story(files=FILES | {"src/ws.js": first + last}).open("nvim").pytest()
    red(day.do("write", file="src/ws.js", text=first + new + last)).after(seconds=20)
    red(day.do("write", file="src/ws.js", text=first + (last if is_taken_out else new.replace("Socket", "Up") + last)))
    assert [text.partition(",")[0] for text in attempts(day.play())] == ["Tried a change to wake()"] * is_taken_out


def test_the_history_of_a_function(day):
    write(day, 5, "    socket = redial(url)").commit("Redial on connect\n\nA laptop's sleep kills the socket.")
    write(day, 11, "    socket.kill()").commit("Kill it")
    day.move("src/ws.py", 6).say("/note the wait is a guess").say("/decide connect() never blocks for long")
    day.say("/decide we kill Postgres").say("/end").at(TOMORROW).say("/goal tidy")
    day.edit("src/ws.py", 1, "import time\n\nTIMEOUT = 5").move("src/ws.py", 8).ex("Pair history")
    (told,) = day.play().said("History of", "nvim")
    assert told.startswith("History of connect(), src/ws.py:6-9\n")
    for part in ("Redial on connect", "sleep kills", "never blocks", "the wait is a guess", "(goal: wake up)"):
        assert part in told
    assert not any(part in told for part in ("Kill it", "Postgres", "not committed"))


@pytest.mark.parametrize("is_staged", [True, False])
def test_a_function_keeps_its_history_through_a_move_that_is_not_committed(story, monkeypatch, is_staged):
    day = worked_day(story, monkeypatch, FILES).open("nvim")
    write(day, 5, "    socket = redial(url)").commit("Redial on connect").git("mv src/ws.py src/link.py")
    if not is_staged:
        day.git("reset")
    (told,) = day.move("src/link.py", 5).ex("Pair history").play().said("History of connect()", "nvim")
    assert "Redial on connect" in told
    assert "committed" not in told


def test_an_attempt_is_not_in_the_history_of_a_function_that_it_only_calls(day):
    red(write(red(day), 6, "    close(socket)"))
    played = write(day, 6, "    socket.wait(TIMEOUT)").move("src/ws.py", 11).ex("Pair history").play()
    assert attempts(played)
    assert "Tried" not in played.said("History of close()", "nvim")[0]


def test_a_script_that_crashes_as_it_once_did_is_told_with_its_fix(day):
    crash = 'Traceback (most recent call last):\n  File "src/ws.py", line 6, in connect\nTimeoutError: no answer\n'
    write(day.run("python src/ws.py", 1, crash), 1, "TIMEOUT = 30").run("python src/ws.py", 0, "ok\n").say("/end")
    write(day.at(TOMORROW).say("/goal tidy"), 1, "TIMEOUT = 5").run("python src/ws.py", 1, crash)
    assert day.wait(minutes=1).play().said("failed this way yesterday, and passed after a change to TIMEOUT.")


def test_a_script_that_crashes_meanwhile_does_not_cost_a_test_its_fix(day):
    crash = 'Traceback (most recent call last):\n  File "src/ws.py", line 5, in connect\nNameError: dial\n'
    played = write(red(day).run("python src/ws.py", 1, crash), 1, "TIMEOUT = 30").pytest().play()
    assert played.rows("SELECT name, changed FROM remedy") == [("test_wake", '["TIMEOUT"]')]


def test_the_change_where_it_failed_is_named_first(day):
    red(day).do("write", file="src/aid.py", text="A = 1\n")
    played = write(day, 1, "TIMEOUT = 30").pytest().play()
    assert played.rows("SELECT changed FROM remedy") == [('["TIMEOUT", "A"]',)]


def test_a_private_file_that_was_only_committed_is_not_what_mended_it(story):
    day = story(files=FILES | {"customers/acme.py": "A = 1\n"}, private=["customers/"]).open("nvim").open("chat")
    red(day.do("write", file="customers/acme.py", text="A = 22\n"))
    played = write(day, 1, "TIMEOUT = 30").commit("Wait longer").pytest().say("/end").play()
    assert "test_wake passes again, after the change to TIMEOUT." in played.said("Tomorrow")[0]


def test_a_new_test_is_not_said_to_pass_again(day):
    write(day, 2, "    assert wake()\n\n\ndef test_nap():\n    assert nap()", "tests/test_ws.py").pytest("test_nap")
    played = write(day, 1, "TIMEOUT = 30").pytest().say("/end").play()
    assert "test_nap passes, after the change to TIMEOUT." in played.said("Tomorrow")[0]


def test_a_question_that_only_searched_is_not_its_own_match(day):
    write(day, 1, "TIMEOUT = 30").say("why did we drop redis?").say("we decided against kafka").say("/end")
    assert day.play().rows("SELECT text FROM entry WHERE kind = 'chat'") == [("we decided against kafka",)]
