"""A run speaks only for the tests and the code that it ran, and Pair says of git only what git says now."""

import json
import shlex
from pathlib import Path

import pytest

from pair.readers.definitions import skip_marks
from pair.replay.player import Player
from tests.support.story import FILES, pytest_output

TESTS = "tests/test_ws.py"
OTHERS = "".join(f"def test_{name}():\n    pass\n\n" for name in "abc")
BACKOFF = "def test_backoff():\n    assert delay() == 2\n"


@pytest.fixture
def day(story, monkeypatch):
    """A project with four tests. Its git commands really run, and no hook reports them."""
    do = Player._do

    async def with_git(player, step):
        if step.do != "start":
            return await do(player, step)
        player._project.git(*shlex.split(step.command))
        return await player._service.gateway.look()

    monkeypatch.setattr(Player, "_do", with_git)
    files = FILES | {TESTS: OTHERS + BACKOFF, "tests/test_more.py": OTHERS}
    told = story(files=files, branch="main").open("nvim").open("chat")
    told.git = lambda command: told.do("start", command=command)
    told.write = lambda file, text: told.do("write", file=file, text=text)
    told.green = lambda counts, command="pytest -q": told.run(command, 0, f"... [100%]\n{counts} in 0.05s\n")
    return told


def note(day):
    return day.say("/end").play().said("'s end: ")[-1]


@pytest.mark.parametrize(
    ("source", "counts", "told"),
    [
        (OTHERS + BACKOFF, "4 passed", "✓ test_backoff passes again"),
        (OTHERS + BACKOFF, "4 passed, 1 skipped", "✓ test_backoff passes again"),
        (OTHERS, "3 passed", "○ open: test_backoff was removed"),
        (OTHERS + BACKOFF.replace("backoff", "new"), "4 passed", "○ open: test_backoff was removed"),
        (OTHERS + "# def test_backoff():\n", "3 passed", "○ open: test_backoff was removed"),
        (None, "9 passed", "○ open: test_backoff was removed"),
        (f"{OTHERS}@pytest.mark.skip\n{BACKOFF}", "9 passed, 1 skipped", "○ open: test_backoff was skipped"),
        (f"{OTHERS}@pytest.mark.xfail\n{BACKOFF}", "3 passed, 1 xfailed", "○ open: test_backoff was skipped"),
        (f"pytestmark = pytest.mark.skip\n{OTHERS}{BACKOFF}", "4 skipped", "○ open: test_backoff was skipped"),
        # As a conftest.py or the runner's configuration would have it.
        (OTHERS + BACKOFF, "3 passed, 1 skipped", "○ open: test_backoff was skipped"),
        (OTHERS + BACKOFF, "3 passed, 1 deselected", "○ open: test_backoff may have been removed or skipped"),
    ],
)
def test_only_a_test_that_ran_passes_again(day, source, counts, told):
    text = note(day.pytest("test_backoff").write(TESTS, source).green(counts))

    assert told in text
    assert text.count("test_backoff passes again") + text.count("○ open: test_backoff") == 1


def test_one_test_is_mended_and_another_skipped(day):
    day.pytest("test_a", "test_backoff").write(TESTS, f"{OTHERS}@pytest.mark.skip\n{BACKOFF}")

    assert note(day.green("3 passed, 1 skipped")).splitlines()[1:3] == [
        "✓ test_a passes again.",
        "○ open: test_backoff was skipped, not fixed.",
    ]


def test_deleting_a_test_does_not_bring_the_failures_down(day):
    text = note(day.pytest("test_a", "test_backoff").write(TESTS, OTHERS).pytest("test_a", passed=2))

    assert "went from" not in text
    assert "test_backoff was removed" in text


@pytest.mark.parametrize(
    ("name", "plain", "skipped"),
    [
        (
            "test_a[1-2]",
            "class T:\n  def test_a():\n    x",
            "@pytest.mark.skip(\n  'x'\n)\nclass T:\n  def test_a():\n    x",
        ),
        ("test_a", "@skip\ndef test_b():\n  x\ndef test_a(\n  b,\n):\n  x", "def test_a(\n  b,\n):\n  pytest.skip()"),
        ("TestA/big", "func TestA(t *T) {\n}\nfunc TestB() {\n\tt.Skip()\n}", "func TestA(t *T) {\n\tt.Skip()\n}"),
        ("tests::adds", "#[test]\nfn adds() {\n}", "#[test]\n#[ignore]\nfn adds() {\n}"),
        ("cart › adds up", "it('adds up', () => {})\nit.skip('b', f)", "it.skip('adds up', () => {})"),
        ("cart adds", "describe('cart', () => {\n  it('adds', f)", "describe.skip('cart', () => {\n  it('adds', f)"),
        ("Cart adds", 'it "adds" do\n  skip = 1\nend', 'xit "adds" do\nend'),
        ("Grid.Fills", "TEST(Grid, Fills)\n{\n  a();\n}", "TEST(Grid, Fills)\n{\n  GTEST_SKIP();\n}"),
        ("adds", "@Test\nvoid adds() {\n}", "@Disabled\n@Test\nvoid adds() {\n}"),
    ],
)
def test_a_mark_to_skip_is_found_in_many_languages(name, plain, skipped):
    assert [skip_marks(name, text.split("\n")) for text in (plain, skipped, "other()")] == [0, 1, None]


def red_on_a_feature(day):
    return day.git("switch -c feature").edit("src/ws.py", 1).save("src/ws.py").commit("Begin").pytest("test_backoff")


@pytest.mark.parametrize(
    ("leave", "told"),
    [
        ("switch -c hotfix main", "hookd.\nOn feature:\n"),
        ("switch --detach main", "test_backoff is still red on another branch."),
    ],
)
def test_a_green_on_other_code_mends_nothing(day, leave, told):
    red_on_a_feature(day).git(leave).pytest().say("/end").git("switch feature").edit("src/ws.py", 2)
    there, back = day.say("/end").play().said("'s end: ")

    assert told in there
    assert "○ open: test_backoff still fails." in back
    assert "again" not in there + back


def test_a_branch_that_lacks_the_test_has_not_removed_it(day):
    day.pytest("test_backoff").git("switch -c hotfix").write(TESTS, OTHERS).commit("Fix").green("3 passed")

    assert "○ open: test_backoff still fails." in note(day.git("switch main"))


@pytest.mark.parametrize(
    ("then", "told"),
    [([], "passes again"), (["switch main"], "still fails"), (["switch main", "merge fix"], "passes again")],
)
def test_a_fix_on_a_new_branch_counts_there_and_where_it_is_merged(day, then, told):
    day.pytest("test_backoff").git("switch -c fix").edit("src/ws.py", 1).save("src/ws.py").pytest().commit("Mend it")
    for command in then:
        day.git(command)

    assert f"test_backoff {told}" in note(day)


def test_a_green_while_the_change_is_stashed_mends_nothing(day):
    day.edit("src/ws.py", 1).save("src/ws.py").pytest("test_backoff").git("stash").pytest().git("stash pop")

    assert "test_backoff still fails" in note(day.pytest(command="git stash; pytest -q; git stash pop"))


@pytest.mark.parametrize(
    ("red", "green", "counts", "told"),
    [
        (f"pytest -q {TESTS}", "t", "297 passed", "passes again"),
        (f"pytest -q {TESTS}", "./scripts/check", "7 passed", "passes again"),
        ("t", "pytest", "7 passed", "passes again"),
        (f"pytest -q {TESTS}", "t tests/test_more.py", "3 passed", "has not been rerun"),
        (f"pytest -q {TESTS}", "t", None, "has not been rerun"),
        (f"pytest -q {TESTS}", "./deploy", None, "still fails"),
    ],
)
def test_a_green_under_an_alias(day, red, green, counts, told):
    day.pytest("test_backoff", command=red)

    assert f"test_backoff {told}" in note(day.green(counts, green) if counts else day.run(green, 0, None))


def test_a_test_that_also_failed_under_an_alias_is_mended_by_the_plain_command(day):
    day.pytest("test_backoff", command=f"pytest -q {TESTS}").pytest("test_backoff", command=f"t {TESTS}")

    assert "test_backoff passes again" in note(day.green("4 passed", f"pytest -q {TESTS}"))


def test_a_test_command_whose_output_was_not_seen_may_have_passed_under_an_alias(day):
    day.run(f"pytest -q {TESTS}", 1, None).run("make lint", 2, None).run("t", 0, None)

    assert note(day).splitlines()[2:4] == [
        "○ open: `make lint` still fails.",
        f"○ open: `pytest -q {TESTS}` has not been rerun.",
    ]


@pytest.mark.parametrize(
    ("recording", "counts"),
    [("cart-03-pytest-x-red-pipe", "7 passed, 1 skipped"), ("vault-04-pytest-teardown-red-pipe", None)],
)
def test_counts_that_cannot_be_compared_cast_no_doubt(day, recording, counts):
    red = json.loads((Path(__file__).parents[2] / f"recordings/{recording}.json").read_text())
    day.run(red["command"], red["exit"], red["output"])

    assert "○" not in note(
        day.green(counts or f"{red['expect']['passed'] + red['expect']['failed'] - 1} passed", "pytest")
    )


def test_an_alias_that_pytest_knows_to_have_left_the_test_out(day):
    day.pytest("test_backoff").write(".pytest_cache/v/cache/lastfailed", f'{{"{TESTS}::test_backoff": true}}')

    assert "Tomorrow, first: rerun test_backoff" in note(day.green("297 passed", "t"))


@pytest.mark.parametrize(("before", "after"), [(500, 250), (1500, 1200)])
def test_failures_are_counted_as_the_runner_counts_them(day, before, after):
    tests = [f"test_{number}" for number in range(before)]
    day.pytest(*tests, passed=0).pytest(*tests[-after:], passed=before - after)
    played = day.say("/now").say("/end").play()

    assert [status["failing"] for status in played.received("status") if status["failing"]][-1] == after
    assert played.said(f"{after - 5} more fail")
    assert played.said(f"Failing tests went from {before} to {after}.")
    assert played.said(f" and {after - 5} more tests still fail")


def test_failures_that_tail_cut_off_are_counted(day):
    cut = "\n".join(pytest_output([f"test_{number}" for number in range(30)]).splitlines()[-10:])

    assert " and 25 more tests still fail" in note(day.run("pytest -q | tail", 0, cut))


@pytest.mark.parametrize("around", ["", pytest_output()])
def test_a_sanitizers_report_is_red_though_the_program_goes_on(day, around):
    report = "src/ws.py:12:18: runtime error: signed integer overflow\n"

    assert "get `./check` to pass, in src/ws.py:12" in note(day.run("./check", 0, report + around))


def test_a_mistyped_flag_and_a_rejected_push_are_not_open(day):
    day.run("pytest --verbos", 4, "pytest: error: unrecognized arguments: --verbos\n")

    assert "○" not in note(day.run("git push", 1, " ! [rejected] main -> main\nerror: failed to push some refs\n"))


def test_now_has_what_git_says_is_uncommitted(day):
    day.edit("src/ws.py", 1).save("src/ws.py").git("stash").say("/now").commit("Other work")
    shown = day.git("stash pop").say("/now").git("restore .").say("/now").play().said("Goal\n")

    assert ["no commit since: src/ws.py" in text for text in shown] == [False, True, False]


def test_an_edit_in_a_submodule_is_uncommitted(day):
    day.write("lib/a.py", "A = 1\n").git("-C lib init").git("-C lib add .").git("-C lib commit -m One")
    day.git("submodule add ./lib").commit("Add lib").edit("lib/a.py", 1).save("lib/a.py")

    assert "commit the changes, in lib/a.py" in note(day)


def test_a_failures_line_is_found_after_another_program_moved_it(day):
    day.pytest("test_backoff").write("src/ws.py", "import os\n\n" + FILES["src/ws.py"])

    assert "fix test_backoff, in src/ws.py:44." in note(day)


def test_a_failures_line_does_not_follow_edits_that_left_with_neovim(day):
    day.pytest("test_backoff").edit("src/ws.py", 1, "import os\n\n", insert=True).close("nvim")

    assert "fix test_backoff, in src/ws.py:42." in note(day)


def test_a_commit_that_was_pushed_and_then_rebased_counts_once(day):
    day.write("new.py", "").commit("Upstream").git("switch -c feature HEAD~").write("mine.py", "").commit("Mine too")

    assert note(day.git("update-ref refs/remotes/origin/feature HEAD").git("rebase main")).count("Mine") == 1


def test_a_brief_and_recall_cite_a_rebased_commit_as_it_is_now(day):
    red_on_a_feature(day).commit("A mistake").say("/end").git("switch main").write("new.py", "").git("add .")
    day.git("commit -m Upstream").git("switch feature").git("reset --hard HEAD~").git("rebase main")
    played = day.say("/meeting brief").play()

    now = (played.player.root / ".git/refs/heads/feature").read_text().strip()
    assert played.said(f"Begin (commit {now[:7]})")
    assert played.said("A mistake (since squashed, reworded or undone)")
    assert played.rows("""SELECT "commit" FROM entry WHERE text = 'Begin'""") == [(now,)]


def test_first_is_for_the_session_that_has_work(day):
    day.edit("src/ws.py", 1).say("/end").say("/first rest, in src/ws.py:9").after(hours=2).edit("src/ws.py", 2)
    played = day.say("/first cap the delay").restart().edit("src/ws.py", 3).say("/end").play()

    assert played.rows("SELECT step, line FROM note ORDER BY id") == [("rest", 9), ("cap the delay", 3)]


@pytest.mark.parametrize(
    "look", [lambda day: day.ex("/SETTING"), lambda day: day.run("git log"), lambda day: day.ex("Pair ask why?")]
)
def test_a_look_around_leaves_the_last_note_standing(day, look):
    day.pytest("test_backoff").run("make lint", 2).say("/first halve it, in src/billing.py:9").say("/end").close("nvim")
    look(day.after(days=1).open("nvim").move("docs/guide.md", 1)).say("/end").close("nvim")
    played = day.after(days=1).open("nvim").play()

    (real, looked), read = played.said("'s end: "), "Since then you read docs/guide.md."
    assert real.splitlines()[2:] == looked.splitlines()[2:]
    assert played.said("Last time:")[-1].splitlines()[1:] == [*real.splitlines()[1:], read]
    assert [jump["line"] for jump in played.received("jump")] == [9, 9]


@pytest.mark.parametrize(
    ("home", "away"), [("fix/retry-budget", "hotfix/login"), ("fix/a-b", "dev"), ("dev", "fix/a-b")]
)
@pytest.mark.parametrize("meanwhile", ["/plan", "/plan patch it; ship it"])
def test_a_plan_comes_back_with_its_branch(day, home, away, meanwhile):
    day.git(f"switch -c {home}").say("/plan a; b; c; d").say("/plan done 1").git(f"switch -c {away}").say(meanwhile)
    played = day.restart().git(f"switch {home}").say("/plan").play()

    assert played.said()[-1].endswith("✓ 1 a\n→ 2 b\n○ 3 c\n○ 4 d")
