"""What Pair notices in a run that does not fail, and when it rightly keeps quiet."""

import pytest

RING = "".join(f"int step_{number}(int x) {{ return x + {number}; }}\n" for number in range(1, 41))
REPORT = "def total(rows):\n    if not rows:\n        return 0\n    return sum(rows)\n"
FILES = {"ring.c": RING, "other.c": RING, "report.py": REPORT, "notes.md": "Words.\n", "src/lib.rs": "fn a() {}\n" * 9}
BINARY = "\x7fELF\0"


@pytest.fixture
def day(story):
    return story(files=FILES).open("nvim").open("chat").after(minutes=1)


def remarks(day):
    return [text for (text,) in day.wait(minutes=4).play().rows("SELECT text FROM remark")]


def warning(line, name="spare", file="ring.c"):
    return f"{file}:{line}:9: warning: unused variable ‘{name}’ [-Wunused-variable]\n"


def change(day, file="ring.c", line=3, text="int step_3(int x) { int spare; return x; }"):
    return day.edit(file, line, text).save(file)


def test_a_new_warning_is_told_once_although_its_line_moves(day):
    change(day.run("make")).run("make", output=warning(3)).wait(minutes=5)
    change(day, line=1, text="int a;\nint b;").run("make", output=warning(4))
    assert remarks(day) == ["`make` has a new warning, in ring.c:3: unused variable ‘spare’ [-Wunused-variable]."]


@pytest.mark.parametrize(("before", "told"), [("make: Nothing to be done for 'all'.", 0), ("cc -c ring.c", 1)])
def test_a_warning_far_from_the_edit_is_new_only_if_the_last_build_compiled_that_file(day, before, told):
    assert len(remarks(change(day.run("make", output=before)).run("make", output=warning(30, "old")))) == told


def test_an_old_warning_or_one_in_a_file_that_was_not_edited_is_no_news(day):
    change(day.run("make", output=warning(3))).run("make", output=warning(3) + warning(3, file="other.c"))
    assert remarks(day) == []


def test_a_warning_that_is_gone_before_the_budget_allows_is_withdrawn(day):
    change(day).run("make", output=warning(3)).wait(seconds=10)
    change(day, "other.c").run("make", output=warning(3, file="other.c")).wait(seconds=10).run("make")
    assert len(remarks(day)) == 1


@pytest.mark.parametrize(
    ("command", "file", "output"),
    [
        ("cargo build", "src/lib.rs", "warning: unused import: `a`\n --> src/lib.rs:2:5\n"),
        ("pytest", "report.py", "  report.py:2: DeprecationWarning: a is old\n1 passed, 1 warning in 0.1s\n"),
        ("npx eslint .", "ring.c", "ring.c\n  2:7  warning  'a' is unused  no-unused-vars\n"),
    ],
)
def test_tools_that_repeat_their_warnings_need_only_an_earlier_run(day, command, file, output):
    [told] = remarks(change(day.run(command), file, 4, "x = 1").run(command, output=output))
    assert f"new warning, in {file}:2: " in told


def test_a_module_that_an_interpreter_runs_misses_an_unsaved_change_too(day):
    assert len(remarks(day.edit("report.py", 3, "        return 1").run("python -m report"))) == 1


def test_a_run_without_an_unsaved_change_is_told_once(day):
    day.edit("report.py", 3, "        return 1").pytest().wait(minutes=4).pytest()
    assert remarks(day) == ["`pytest -q` ran without your change at report.py:3: that buffer is not saved."]


@pytest.mark.parametrize(
    ("file", "text", "command"),
    [
        ("report.py", "        return 0  # None would break", "pytest"),
        ("test_report.py", "x = 1", "python report.py"),
        ("notes.md", "More.", "pytest"),
        ("report.py", "        return 1", "curl https://example.com/a.html"),
        ("report.py", "        return 1", "git push"),
    ],
)
def test_an_unsaved_buffer_that_cannot_matter_is_not_told(day, file, text, command):
    assert remarks(day.edit(file, 3, text).run(command)) == []


@pytest.mark.parametrize(
    ("file", "command", "is_told"),
    [
        ("api/a.py", "cd api && pytest", True),
        ("api/a.py", "cd jobs && pytest", False),
        ("api/a.js", "cd api && pytest", False),
        ("api/test_a.py", "pytest api/test_a.py::test_x", True),
        ("api/test_a.py", "pytest api/test_b.py", False),
    ],
)
def test_an_unsaved_buffer_is_told_only_if_the_run_could_have_used_it(story, file, command, is_told):
    files = {"api/pyproject.toml": "", "jobs/pyproject.toml": "", file: "x = 1\n"}
    day = story(files=files).open("nvim").open("chat").after(minutes=1).edit(file, 1, "x = 2")
    assert len(remarks(day.pytest(command=command))) == is_told


@pytest.mark.parametrize(
    ("built", "command"),
    [("build/ring", "./build/ring --demo"), ("build/CMakeFiles/r.dir/ring.c.o", "ctest --test-dir build")],
)
def test_a_stale_build_is_told(day, built, command):
    day.do("write", file="build/CMakeCache.txt", text="").do("write", file=built, text=BINARY)
    assert remarks(change(day).run(command)) == [
        f"`{command}` ran without your change at ring.c:3: it has not been built since."
    ]


def test_a_program_that_was_built_where_pair_did_not_see_it_is_not_stale(day):
    assert remarks(change(day).do("write", file="build/ring", text=BINARY).run("./build/ring")) == []


def test_a_program_that_a_build_left_alone_does_not_depend_on_the_change(day):
    assert remarks(change(day.do("write", file="build/other", text=BINARY)).run("make test").run("./build/other")) == []


def test_a_script_whose_change_made_no_difference_is_told_once(day):
    day.run("python report.py", output="41\n")
    for number in (1, 2):
        change(day, "report.py", 3, f"        return {number}").run("python report.py", output="41\n").wait(minutes=4)
    assert remarks(day) == [
        "Your change at report.py:3 made no difference: `python report.py` gave the very same output as before."
    ]


def test_a_debug_print_that_never_showed_is_told(day):
    day.run("python -m app.cli run.py", output="41\n").run("./app", output="41\n")
    change(day, "report.py", 3, "        print('DEBUG', rows)\n        return 0").run("./app", output="41\n")
    assert remarks(day) == ["Your new print at report.py:3 never showed: `./app` gave the very same output as before."]


def test_green_tests_and_other_programs_may_well_give_the_same_output(day):
    day.pytest().run("./app --help", output="usage\n")
    assert remarks(change(day, "report.py", 3, "        return 1").pytest().run("./app --help", output="usage\n")) == []


def numbers(day, command, outputs, edits=True):
    for number, output in enumerate(outputs):
        if edits:
            change(day, "report.py", 3, f"        return {number + 1}")
        day.run(command, output=output).wait(minutes=4)
    return remarks(day)


def test_a_number_that_moves_is_told_and_so_is_its_way_back(day):
    assert numbers(day, "./bench", [f"p95 {value} ms" for value in (40, 42, 61, 60, 41)]) == [
        "Worse since your change at report.py:3: p95 went from 42 ms to 61 ms, in `./bench`.",
        "Better since your change at report.py:3: p95 went from 60 ms to 41 ms, in `./bench`.",
    ]


@pytest.mark.parametrize(
    ("command", "outputs"),
    [
        ("./bench", ["p95 40 ms", "p95 48 ms", "p95 39 ms", "p95 50 ms"]),
        ("./app", ["Loaded in 12 ms, port 4000, seed 17", "Loaded in 31 ms, port 9000, seed 99"]),
        ("yarn gen", ["Done in 2.1s.", "Done in 7.9s."]),
        ("./app", ["Import took 9 s", "Import took 4 s"]),
        ("pytest", ["4 passed in 1.0s", "9 passed in 8.0s"]),
    ],
)
def test_what_varies_by_itself_is_not_told(day, command, outputs):
    assert numbers(day, command, outputs) == []


def test_a_number_that_has_swung_both_ways_must_then_double(day):
    told = numbers(day, "./bench", [f"p95 {value} ms" for value in (40, 60, 30, 55, 80, 35, 200)])
    assert len(told) == 3
    assert "from 35 ms to 200 ms" in told[-1]


def test_a_number_that_moves_with_no_change_to_the_code_is_not_told(day):
    assert numbers(day, "./bench", ["p95 40 ms", "p95 90 ms"], edits=False) == []
