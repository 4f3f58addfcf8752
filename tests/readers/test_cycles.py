"""The runs inside the output of watchers and servers, however often and wherever Pair happens to look."""

import json
from pathlib import Path

import pytest

from pair.readers.cycles import Watcher, files_run, may_keep_running
from pair.readers.read import read_run
from pair.shells.scrollback import since_typed

RECORDED = {
    file.stem: json.loads(file.read_text()) for file in (Path(__file__).parents[1] / "recordings/watch").iterdir()
}
TRACEBACK = 'Traceback (most recent call last):\n  File "app.py", line 3, in get\n    port()\nKeyError: {}\n'
LOG = "".join(f"GET /items/{number} 200\n" for number in range(300))


def cycles_in(command, chunks, window=10**6):
    watcher, seen, cycles = Watcher(command), "", []
    for chunk in chunks:
        seen += chunk
        for _ in range(2):
            cycles += watcher.new_cycles("\n".join(seen.split("\n")[-window:]))
    return cycles


@pytest.mark.parametrize("name", RECORDED)
@pytest.mark.parametrize("typed", ["as recorded", "npm run check"])
def test_each_cycle_of_a_recorded_watcher_is_one_run(name, typed, tmp_path):
    run = RECORDED[name]
    for file in run["files"]:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    command = run["command"] if typed == "as recorded" else typed
    cycles = cycles_in(command, [chunk["text"].replace(run["cwd"], str(tmp_path)) for chunk in run["chunks"]])
    readings = [read_run(command, cycle.exit or 0, cycle.output, tmp_path, tmp_path) for cycle in cycles]
    readings = [
        one for one, cycle in zip(readings, cycles, strict=True) if cycle.exit is not None or one.passed or one.red
    ]
    assert [(one.red, one.passed, one.failed, sorted(map(str, one.places))) for one in readings] == [
        (want["red"], want["passed"], want["failed"], want["places"]) for want in run["expect"]
    ]


def test_a_cycle_says_which_files_it_ran():
    chunks = [chunk["text"] for chunk in RECORDED["pantry-01-vitest-pty"]["chunks"]]
    assert [files_run(cycle.output) for cycle in cycles_in("vitest", chunks)] == [None, ("a.test.js",), ("b.test.js",)]
    assert files_run("PASS a.test.js\nRan all test suites related to changed files.") == ("a.test.js",)
    assert files_run('PASS a.test.js\nRan all test suites with tests matching "one".') == ()


def test_the_very_same_cycle_again_is_a_run_again():
    cycle = "[Running 'cargo check']\n" + "    Checking\n" * 9 + "[Finished running. Exit status: 101]\n"
    assert [one.exit for one in cycles_in("cargo watch", [cycle] * 3)] == [1, 1, 1]


def test_a_servers_crash_is_red_once_until_it_has_started_again():
    ready = "Listening on http://localhost:80\n"
    chunks = [ready, LOG, TRACEBACK.format(1), *LOG.splitlines(keepends=True)[:280], TRACEBACK.format(1), ready]
    assert [cycle.exit for cycle in cycles_in("python app.py", chunks, window=250)] == [1, 0]
    assert len(cycles_in("python app.py", [ready, *(TRACEBACK.format(f"'{n}'") for n in "abcdefg")])) == 3


def test_a_restarter_and_the_crash_that_it_reports_are_one_run():
    crash = "TypeError: no\n    at f (app.js:3:1)\n\nNode.js v20\n"
    chunks = ["[nodemon] starting\n", crash, "[nodemon] app crashed - waiting for file changes before starting...\n"]
    assert [cycle.exit for cycle in cycles_in("npm run dev", chunks)] == [1]


def test_watchers_under_one_wrapper_are_told_apart():
    lines = [f"[{task}] {line}\n" for line in ("starting", "", "") for task in ("web", "api")]
    ends = [
        f"[{task}] Found {errors} errors. Watching for file changes.\n" for task, errors in (("web", 2), ("api", 0))
    ]
    assert [(one.task, one.exit) for one in cycles_in("npm run dev", ["".join(lines), *ends])] == [
        ("web", 1),
        ("api", 0),
    ]


@pytest.mark.parametrize("command", ["pytest tests/test_watch.py", "./import.sh 2>/dev/null", "jest --watchAll=false"])
def test_a_command_that_will_end_has_no_cycles(command):
    assert cycles_in(command, [TRACEBACK.format(1), "= 1 passed in 0.1s =\n", "Ran all test suites.\n"]) == []


def test_only_what_may_be_a_watcher_or_a_server_is_read_while_it_runs():
    commands = ["python", "ssh build", "tail -f log", "claude", "pair run -- vitest", "python app.py", "npm test"]
    assert [command for command in commands if may_keep_running(command)] == ["python app.py", "npm test"]


def test_an_earlier_watchers_cycles_are_not_those_of_the_command_that_runs_now():
    screen = "$ tsc -w\nFound 1 error. Watching for file changes.\n^C\n$ ./build      12:00\nbuilding"
    assert since_typed(screen, "./build") == "\nbuilding"
    assert since_typed("cleared\nbuilding", "./build") == "cleared\nbuilding"


def test_the_finished_output_repeats_no_cycle_that_the_screen_showed():
    watcher = Watcher("ptw")
    assert len(watcher.new_cycles("\n== 1 failed in 0.01s ==  \n== 1 passed in 0.02s ==")) == 2
    assert watcher.new_cycles("== 1 failed in 0.01s ==\n== 1 passed in 0.02s ==\n") == []
