"""What Pair notices in git's index, upstream, in other worktrees and in the repositories within a project."""

import pytest

from pair.syntax.removing import without_aid
from tests.support.story import pytest_output
from tests.support.worked_day import CART, FILES, notes, worked_day

PRINT = "    print('DEBUG', items)\n    return sum(items)"
MINE = "    return sum(items) * RATE"


@pytest.fixture
def day(story, monkeypatch):
    return worked_day(story, monkeypatch)


def remarks(day):
    return [text for (text,) in day.wait(minutes=4).play().rows("SELECT text FROM remark")]


def change(day, text, line=5):
    return day.edit("src/cart.py", line, text).save("src/cart.py")


def test_a_staged_print_is_told_once_and_its_action_takes_only_that_line(day):
    change(day.begin(), PRINT).git("add -A").wait(minutes=4).commit("Total").wait(minutes=4)
    played = day.edit("src/cart.py", 1, "RATE = 1\nTAX = 2").say("/leftover").save("src/cart.py").wait().play()
    assert played.said("debug print") == [
        "A debug print is staged, at src/cart.py:5: `print('DEBUG', items)`. /leftover takes it out."
    ]
    assert (played.player.root / "src/cart.py").read_text() == CART.replace("1\n", "1\nTAX = 2\n")
    assert played.states("move") == ["open", "taken", "carried_through"]
    assert played.said("Taken out of src/cart.py:6, not saved.")
    assert played.states("remark")[-1] == "useful"


def test_several_in_a_commit_make_one_remark_and_a_card_each(day):
    change(day.begin(), PRINT).write("a.test.js", "it.only('works', () => {});\n").commit("Total").wait(seconds=5)
    played = day.say("/move 1").wait().save("a.test.js").wait(minutes=4).play()
    [(told,)] = played.rows("SELECT text FROM remark")
    assert told.startswith("A focused test went into commit ") and told.endswith("/now has 1 more.")
    assert (played.player.root / "a.test.js").read_text() == "it('works', () => {});\n"
    assert played.states("move", 2) == ["open"]


def test_a_line_that_has_changed_since_is_left_alone(day):
    change(day.begin(), PRINT).git("add -A").edit("src/cart.py", 5, "    print('DEBUG', items.pop())")
    played = day.say("/leftover").wait().play()
    assert played.said("src/cart.py:5 is no longer as I saw it")
    assert played.received("apply") == []


def test_a_leftover_that_is_unstaged_is_withdrawn(day):
    change(day.begin(), PRINT).after(seconds=0).edit("README.md", 1).after(seconds=0).git("add -A")
    played = day.after(seconds=0).git("reset").wait(minutes=4).play()
    assert played.states("moment")[-1] == "dropped"
    assert played.states("move") == ["open", "withdrawn"]


def test_what_is_unstaged_older_than_the_session_or_a_programs_output_is_no_leftover(day):
    day.write("old.py", "def a():\n    breakpoint()\n    return 1\n").begin()
    day.write("cli.py", "import sys\n\nprint(sys.argv)\n").git("add -A")
    assert remarks(change(day, PRINT).git("commit -m Old")) == []


@pytest.mark.parametrize(
    ("path", "text", "left"),
    [
        ("a.py", "a()\nimport pdb; pdb.set_trace()  # hm\nb()", "a()\nb()"),
        ("a.js", "if (a) {\n  console.log('a;', f({b}));\n}", "if (a) {\n}"),
        ("a.rs", "let a = 1;\ndbg!(&a);\na", "let a = 1;\na"),
        ("a_spec.rb", "a\nfit 'fits' do\nend", "a\nit 'fits' do\nend"),
        ("a.py", "if a:\n    print(a)\nb()", None),
        ("a.py", "a()\nprint(a); b()\nb()", None),
        ("a.py", "a()\nprint(\n    a)", None),
        ("a.js", "if (a)\nconsole.log(a);\nb();", None),
        ("a.rs", "fn a() {\n    dbg!(b)\n}", None),
        ("a.rs", "a();\nlet b = dbg!(c);\nd();", None),
    ],
)
def test_a_line_is_taken_out_only_if_nothing_else_goes_with_it(path, text, left):
    assert without_aid(path, text.split("\n"), 2) == (left and left.split("\n"))


def with_upstream(day, total="    return sum(items) + 1"):
    day.git("worktree add -b theirs ../theirs").git("switch -c upstream")
    day.write("src/cart.py", CART.replace("    return sum(items)", total)).commit("Count the bag")
    day.git("switch --detach").git("reflog expire --expire=all HEAD").git("switch main")
    return (
        day.git("remote add origin ../nowhere")
        .git("update-ref refs/remotes/origin/main upstream")
        .git("branch -u origin/main")
    )


def test_lines_that_upstream_has_changed_are_told_once(day):
    change(with_upstream(day).begin(), MINE).wait(minutes=4)
    assert remarks(change(day, f"{MINE} * 2")) == [
        "origin/main has also changed the code at src/cart.py:5 (Replay: Count the bag). "
        "Take that in first, or expect a conflict."
    ]


def test_other_lines_the_same_change_and_what_was_pulled_are_no_overlap(day):
    change(with_upstream(day).begin(), "RATE = 2", line=1)
    change(day, "    return sum(items) + 1").commit("Mine").git("merge origin/main")
    assert remarks(change(day, MINE)) == []


def test_ones_own_commit_that_was_pushed_and_amended_is_no_overlap(day):
    change(with_upstream(day).git("merge origin/main").begin(), MINE).commit("Mine")
    change(day.git("update-ref refs/remotes/origin/main HEAD"), f"{MINE} * 2").git("commit --amend -am Mine")
    assert remarks(change(day, f"{MINE} * 3")) == []


def test_an_overlap_that_is_taken_back_before_a_break_is_withdrawn(day):
    with_upstream(day).begin().edit("src/cart.py", 5, MINE, insert=True)
    played = change(day, "    return sum(items)").wait(minutes=1).play()
    assert played.states("moment")[-1] == "dropped"


def test_another_worktrees_uncommitted_change_is_an_overlap(day):
    with_upstream(day).git("branch --unset-upstream").git(" -C ../theirs restore --source upstream .")
    assert remarks(change(day.begin(), MINE)) == [
        "The worktree theirs has also changed the code at src/cart.py:5 (not committed yet), so the two will conflict."
    ]


@pytest.mark.parametrize("kind", ["submodule", "untracked", "ignored"])
def test_the_commits_changes_and_red_tests_of_an_inner_repository_are_in_the_note(story, monkeypatch, kind):
    day = worked_day(story, monkeypatch, FILES | {".gitignore": "libs/\n" if kind == "ignored" else ""})
    day.git("init libs/rates").write("libs/rates/rates.py", "LOW = 1\nHIGH = 5\n").write("libs/rates/test_rates.py", "")
    day.git(" -C libs/rates add .").git(" -C libs/rates commit -m Start")
    if kind == "submodule":
        day.git("submodule add ./libs/rates libs/rates").git("commit -m Add").git("submodule absorbgitdirs")
    day.after(minutes=1).begin().write("libs/rates/rates.py", "LOW = 2\nHIGH = 5\n")
    day.git(" -C libs/rates commit -am 'Raise the low rate'").write("libs/rates/test_rates.py", "CASES = 3\n")
    red = pytest_output(["test_rates.py::test_high"], place="rates.py:2")
    [note] = notes(day.run("pytest -q", 1, red, folder="libs/rates"))
    for words in ('"libs/rates: Raise the low rate"', "CASES", "libs/rates/test_rates.py", "libs/rates/rates.py:2"):
        assert words in "\n".join(note)
