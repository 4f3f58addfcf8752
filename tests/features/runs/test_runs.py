"""What the session's runs show to be red or green, and what is never kept of them."""

import re

import pytest

from tests.support.partner import Partner
from tests.support.story import FILES, pytest_output

SECRET = "sk-made-up-4f9Qz7Lw2Xc8Vb1Nm6Kd3"


def note(played):
    return played.said("'s end: ")[-1]


def colours(played):
    seen = [status["tests"] for status in played.received("status")]
    return [colour for colour, before in zip(seen, [None, *seen], strict=False) if colour != before]


def test_a_partial_green_clears_nothing_else(story):
    day = story().open("nvim").pytest("test_backoff")
    day.pytest(command="pytest tests/test_billing.py").pytest(command="pytest -k other").run("ls")
    day.run("pytest -q", 5, "no tests ran in 0.01s\n").run("pytest -q", 130, "^C").run(
        "cat old.log", 0, pytest_output()
    )
    played = day.say("/end").play()

    assert "○ open: test_backoff still fails." in note(played)
    assert "again" not in note(played)
    assert "green" not in colours(played)


def test_a_wider_green_clears_it(story):
    day = story().open("nvim").pytest("test_backoff", command="pytest tests/test_ws.py").pytest(command="uv run pytest")
    played = day.say("/end").play()

    assert "✓ test_backoff passes again" in note(played)
    assert colours(played)[:2] == ["red", "green"]


def test_a_test_that_went_red_again_earns_no_tick(story):
    played = story().open("nvim").pytest("test_backoff").pytest().pytest("test_backoff").say("/end").play()

    assert "passes again" not in note(played)
    assert "test_backoff still fails" in note(played)


def test_a_full_run_in_which_one_of_two_still_fails_tells_of_the_progress(story):
    day = story().open("nvim").pytest("test_reconnect", "test_backoff").pytest("test_backoff", passed=4)
    done, still_open = note(day.say("/end").play()).splitlines()[1:3]

    assert done.lower() == "✓ failing tests went from 2 to 1."
    assert still_open == "○ open: test_backoff still fails."


@pytest.mark.parametrize(
    ("runs", "told"), [(["a", "b"], []), (["ab", "bcd", "d"], ["3 to 1"]), (["a", "", "bc", "c"], ["2 to 1"])]
)
def test_failing_tests_are_counted_from_those_that_failed_together(story, runs, told):
    day = story().open("nvim")
    for failing in runs:
        day.pytest(*(f"test_{letter}" for letter in failing))

    assert re.findall(r"went from (.+)\.", note(day.say("/end").play())) == told


def test_a_run_that_hid_its_result_is_not_said_to_pass(story):
    played = story().open("nvim").run("pytest >log; tail -1 log", 0, "\n").say("/runs").say("/end").play()

    assert played.said("· pytest >log; tail -1 log (no result)")
    assert "✓ Ran `pytest >log; tail -1 log`.\n" in note(played)
    assert "green" not in colours(played)


def test_red_output_is_red_behind_a_pipe_and_grep_finding_nothing_is_not(story):
    day = story().open("nvim").run("grep -r nothing .", 1).run("sleep 9", 143)
    played = day.run("pytest | tail -20", 0, pytest_output(["test_backoff"])).say("/end").play()

    assert [line for line in note(played).splitlines() if line[0] == "○"] == ["○ open: test_backoff still fails."]


def test_a_command_that_failed_and_passes_is_done_even_with_no_output(story):
    day = story().open("nvim").run("make build", 2, None).run("make lint", 2, None).run("make build", 0, None)
    done, still_open = note(day.say("/end").play()).splitlines()[1:3]

    assert ("make build" in done, "make lint" in still_open) == (True, True)


def test_a_session_starts_with_the_last_notes_red_tests(story):
    day = story().open("nvim").pytest("test_backoff").ex("Pair end").after(days=1).move("src/ws.py", 1).ex("Pair end")
    day.after(days=1).edit("src/ws.py", 42).ex("Pair end").after(days=1).edit("src/ws.py", 42).pytest().ex("Pair end")
    _, still_red, mended = day.play().said("'s end: ")

    assert "○ open: test_backoff still fails." in still_red
    assert "✓ test_backoff passes again" in mended


@pytest.mark.parametrize(("times", "is_news"), [((38, 21), True), ((38, 33), False), ((38, 21, 60), False)])
def test_a_number_that_moved_the_right_way_by_a_quarter_is_done(story, times, is_news):
    day = story().open("nvim")
    for milliseconds in times:
        day.after(seconds=9).run("./bench", 0, f"p95 {milliseconds} ms\n")

    assert ("p95" in note(day.say("/end").play())) == is_news


def test_one_command_seen_by_two_routes_counts_once(story):
    red = pytest_output(["test_backoff"])
    day = story().open("nvim").run("pytest", 1, None).after(seconds=0).run("pytest", 1, red, route="terminal")
    day.after(seconds=9).run("pytest", 1, red, route="terminal").after(seconds=0).run("pytest", 1, None)
    played = day.after(seconds=9).run("make", 0, "", route="terminal").run("make", 0, "", route="terminal").play()

    assert played.rows("SELECT command, failed FROM run") == [("pytest", 1)] * 2 + [("make", None)] * 2
    assert played.received("status")[-1]["failing"] == 1


def test_runs_lists_them_and_quickfix_has_the_red_one(story):
    day = story().open("nvim").say("/runs").say("/quickfix").at("09:05").pytest("test_backoff").run("ls").say("/runs")
    played = day.say("/quickfix").play()

    assert played.said("No test or build has run in this session")
    assert played.said("No red run")
    assert played.said("09:05")[0].splitlines() == [
        "09:05 ✗ pytest -q (1 failed, 3 passed)",
        "○ red: test_backoff, in src/ws.py:42",
    ]
    [quickfix] = played.received("quickfix")
    assert (quickfix["open"], [item["line"] for item in quickfix["items"]]) == (True, [42])
    assert "✗ 1 red" in played.received("status")[-1]["text"]


def test_tests_on_save_keep_their_baseline_over_a_restart(story):
    check = "if grep -q mended src/ws.py; then cat green.txt; else cat red.txt; exit 1; fi\n"
    files = FILES | {"check.sh": check, "red.txt": pytest_output(["test_backoff"]), "green.txt": pytest_output()}
    day = story(files=files, testOnSave={".": "sh check.sh"}).edit("src/ws.py", 1).save("src/ws.py").restart()
    played = day.edit("src/ws.py", 1, "mended = 1").save("src/ws.py").say("/end").play()

    assert played.rows("SELECT route, result FROM run") == [("save", "red"), ("save", "green")]
    assert "✓ test_backoff passes again" in note(played)


def test_a_command_on_save_that_cannot_run_is_said_once_and_is_no_red(story):
    played = story(testOnSave={".": "no-such-runner"}).open("chat").save("src/ws.py").save("src/ws.py").play()

    assert len(played.said("no-such-runner")) == 1
    assert played.rows("SELECT * FROM run") == []


def test_a_command_on_save_that_cannot_run_quotes_no_private_file(story):
    day = story(files={".env": "PHRASE=correct swordfish\n"}, testOnSave={".": ". ./.env && pytest"})
    played = day.open("chat").edit("a.py", 1).save("a.py").play()

    assert played.said("failed to run") == [
        "The testOnSave command `. ./.env && pytest` failed to run: it could not start."
    ]


def kept_or_sent(played, partner):
    stored = b"".join(file.read_bytes() for file in played.player.data.rglob("*") if file.is_file())
    return stored.decode(errors="replace"), "\n".join(request.text for request in partner.requests)


def test_a_secret_is_neither_stored_nor_sent(story):
    with Partner(answer=f"Use API_TOKEN={SECRET} then.") as partner:
        day = story(**partner.settings()).open("nvim").say(f"/goal rotate API_TOKEN={SECRET}")
        day.edit("src/ws.py", 42, f'API_TOKEN = "{SECRET}"').save("src/ws.py").commit(f"Set API_TOKEN={SECRET}")
        day.run(f"API_TOKEN={SECRET} ./deploy", 1, f"error: refused https://bob:{SECRET}@example.com/\n")
        day.pytest("test_backoff", error=f"AssertionError: Authorization: Bearer {SECRET}")
        day.say(f"is password={SECRET} right?").say("/context").say(f"/nope token={SECRET}").say("/end")
        played = day.say(f"/first revoke API_TOKEN={SECRET}").say("and now?").play()

    for text in kept_or_sent(played, partner):
        assert "./deploy" in text
        assert SECRET[-12:] not in text


def test_a_private_file_is_never_read(story):
    files = FILES | {".env": "COLOUR=marmalade\n", "notes/diary.md": "marmalade\n"}
    with Partner() as partner:
        day = story(files=files, private=["notes/"], **partner.settings()).edit("src/ws.py", 1, "public = 1")
        day.edit(".env", 1, "SHADE=marmalade").save(".env").edit("notes/diary.md", 1, "more marmalade")
        day.run("cat .env", 0, "SHADE=marmalade\n").run("sh .env", 1, ".env:1: error: marmalade\n")
        day.run("git diff", 0, "+SHADE=marmalade\n").run("./lint", 1, "notes/diary.md:1: error: bad word marmalade\n")
        played = day.say("what changed?").say("/end").play()

    assert [watch["file"].rpartition("/")[2] for watch in played.received("watch")] == ["ws.py"]
    assert "public = 1" in partner.asked("what changed?")
    assert not any("marmalade" in text for text in kept_or_sent(played, partner))


REFUSED = "ERROR: usage: pytest [options]\npytest: error: unrecognized arguments: --verbos\n  inifile: None\n"
REJECTED = " ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs to 'origin'\n"


def test_a_slip_that_was_put_right_is_neither_open_nor_done(story):
    day = story().open("nvim").run("pytest --verbos", 4, REFUSED).pytest("test_backoff").run("git push", 1, REJECTED)
    played = day.run("git push --force-with-lease origin main").say("/end").play()

    assert [line for line in note(played).split("\n") if line[0] == "○"] == ["○ open: test_backoff still fails."]
    assert "again" not in note(played)


@pytest.mark.parametrize(("output", "why"), [(REFUSED, "unrecognized arguments: --verbos"), ("Done.\n", "exit 4")])
def test_a_failure_that_names_no_place_is_told_by_its_complaint(story, output, why):
    played = story().open("nvim").run("pytest --verbos", 4, output, hidden=True).wait(seconds=10).play()

    assert played.said("looked elsewhere") == [f"`pytest --verbos` failed while you looked elsewhere: {why}."]


def test_a_commit_that_was_called_off_or_made_another_way_is_not_open(story):
    day = story().open("nvim").run("git commit -m one", 1, "lint hook: Failed\n").commit("One")
    day.run("git commit -a", 1, "Aborting commit due to empty commit message.\n").run("clear; make docs", 2)
    played = day.say("/end").play()

    assert [line for line in note(played).split("\n") if line[0] == "○"] == ["○ open: `make docs` still fails."]


def test_a_command_that_checks_nothing_is_not_said_to_pass(story):
    assert "✓ Ran `ls`.\n" in note(story().open("nvim").run("ls").say("/end").play())


@pytest.mark.parametrize(
    ("slip", "code", "output", "later"),
    [
        ("pytest -k tkae", 5, "5 deselected in 0.02s\n", "pytest -k take"),
        ("pytest tests/test_wz.py", 4, None, "pytest"),
        ("pytest -n 4", 4, "pytest: error: unrecognized arguments: -n\n", "pytest"),
        ("pytest --tb=shrot", 4, "pytest: error: argument --tb: invalid choice: 'shrot'\n", "pytest --tb=short"),
        ("git stauts", 1, "git: 'stauts' is not a git command. See 'git --help'.\n", "git status"),
        ("python -m pytets", 1, "/usr/bin/python: No module named pytets\n", "pytest"),
    ],
)
def test_a_line_that_never_reached_the_code_neither_passes_again_nor_still_fails(story, slip, code, output, later):
    played = story().open("nvim").run(slip, code, output).pytest(command=later).say("/end").play()

    assert "again" not in note(played)
    assert "○" not in note(played)


def test_a_wider_green_mends_a_command_that_did_reach_the_code(story):
    day = story().open("nvim").run("pytest tests/test_ws.py", 1, None).run("pytest", 0, None)
    day.run("mypy src/ws.py", 1, "src/ws.py:3: error: Bad  [misc]\n").run("mypy src", 0, "")
    day.run("git push", 1, REJECTED).run("git push")

    assert note(day.say("/end").play()).count("passes again") == 3


@pytest.mark.parametrize(
    ("red", "green", "is_mended"),
    [
        ("cd api && cargo test", "cd web && cargo test", False),
        ("cargo test -p api", "cargo test -p web", False),
        ("cargo test -p api", "cd api && cargo test it_works", True),
        ("cd api/src && cargo test", "cd api && cargo test it_works", True),
    ],
)
def test_a_namesake_that_passes_in_another_package_clears_nothing(story, red, green, is_mended):
    shown = "running 1 test\ntest tests::it_works ... {0}\n\ntest result: {0}. {1} passed; {2} failed; 0 ignored\n"
    day = story().open("nvim").run(red, 101, shown.format("FAILED", 0, 1)).run(green, 0, shown.format("ok", 1, 0))

    assert f"it_works {'passes again' if is_mended else 'still fails'}" in note(day.say("/end").play())


@pytest.mark.parametrize(
    ("green", "heading", "is_mended"),
    [
        ("cd api && jest", "", False),
        ("pnpm --filter api test", "> api@1.0.0 test\n", False),
        ("pnpm --filter web test", "> web@1.0.0 test\n", True),
        ("npm test -w api", "> test\n", False),
        ("cd web && jest", "", True),
    ],
)
def test_what_failed_under_a_wrapper_passes_only_in_its_own_package(story, green, heading, is_mended):
    files = {f"{package}/package.json": "{}" for package in ("api", "web")}
    files |= {f"{package}/a.test.js": 'it("adds", () => {});\n' for package in ("api", "web")}
    red = "> web@1.0.0 test\nFAIL a.test.js\n  ● adds\n    at f (a.test.js:1:1)\nTests:  1 failed, 1 total\n"
    passed = f"{heading}PASS a.test.js\n  ✓ adds\n\nTest Suites: 1 passed, 1 total\nTests:  1 passed, 1 total\n"
    day = story(files=files).open("nvim").run("pnpm -r test", 1, red).run(green, 0, passed)

    assert f"adds {'passes again' if is_mended else 'still fails'}" in note(day.say("/end").play())
