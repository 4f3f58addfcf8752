"""Which tests earn a mark, and where a failure's message goes."""

import pytest

from tests.support.story import pytest_output

TESTS = "tests/test_cart.py"
PYTHON = {
    "cart.py": "def total():\n    return 3\n",
    TESTS: "def test_total():\n    assert total() == 3\n"
    "class TestTax:\n    def test_rate(self):\n        pass\n"
    "class Helpers:\n    def test_never_collected(self):\n        pass\n",
    "tests/other/test_cart.py": "def test_total():\n    pass\n",
}
GO = {
    "go.mod": "module example.com/shop\n",
    "cart/cart_test.go": "package cart\nfunc TestTotal(t *testing.T) { assert.True(t, ok) }\n"
    "func TestDocker(t *testing.T) { needDocker(t) }\n",
}
JS = {"sum.test.js": 'describe("add", () => {\n  it("adds", () => {})\n  it("carries", () => {})\n})\n'}
RUST = {"src/cart.rs": "mod tests {\n    #[test]\n    fn adds() {}\n}\n", "src/tax.rs": "fn adds() {}\n"}
BOTH = {1: "passed", 4: "passed"}
VITEST = "\n Test Files  1 passed (1)\n      Tests  2 passed (2)\n"
GO_OK = "ok  \texample.com/shop/cart\t0.002s\n"


def day(story, files):
    """The files are written now, and a run speaks for no file that is newer than it."""
    return story(files=files, start="2099-10-20T09:00:00").open("nvim")


def marks(played):
    return {test["line"]: test["result"] for sent in played.received("test_marks")[-1:] for test in sent["tests"]}


@pytest.mark.parametrize(
    ("files", "command", "output", "expected"),
    [
        (PYTHON, "pytest -q", "... [100%]\n3 passed in 0.1s", BOTH),
        (PYTHON, "pytest -q", "..s [100%]\n2 passed, 1 skipped in 0.1s", {}),
        (PYTHON, "pytest -q", ".. [100%]\n2 passed, 1 deselected in 0.1s", {}),
        (PYTHON, "pytest -q -k total", ".. [100%]\n2 passed in 0.1s", {}),
        (PYTHON, "pytest -q tests/other", ". [100%]\n1 passed in 0.1s", {}),
        (PYTHON, f"pytest {TESTS}::test_total", f"{TESTS} . [100%]\n= 1 passed in 0.1s =", {}),
        (PYTHON, "make test", "... [100%]\n3 passed in 0.1s", {}),
        (PYTHON, "make test", f"{TESTS} .. [ 60%]\ntests/b.py s [100%]\n= 2 passed, 1 skipped in 0.1s =", BOTH),
        (PYTHON, "pytest", f"{TESTS} . [ 50%]\ns [100%]\n= 1 passed, 1 skipped in 0.1s =", {}),
        (PYTHON, "pytest -v -k rate", f"{TESTS}::TestTax::test_rate[a] PASSED\n= 1 passed in 0.1s =", {4: "passed"}),
        (PYTHON, "pytest -v -k a", "tests/other/test_cart.py::test_total PASSED\n= 1 passed in 0.1s =", {}),
        (PYTHON, "pytest -q", pytest_output([f"{TESTS}::test_total"]), {1: "failed", 4: "passed"}),
        (PYTHON, "pytest -q -x", pytest_output([f"{TESTS}::test_total"]), {1: "failed"}),
        ({**PYTHON, "pytest.ini": "[pytest]\ntestpaths = tests/other\n"}, "pytest -q", "3 passed in 0.1s", {}),
        (GO, "go test ./...", GO_OK, {2: "passed"}),
        (GO, "go test -run Other ./...", GO_OK, {}),
        (
            GO,
            "go test -v ./...",
            f"=== RUN   TestDocker\n--- PASS: TestDocker (0.00s)\n{GO_OK}",
            {2: "passed", 3: "passed"},
        ),
        (JS, "npm test", f" ✓ sum.test.js (2 tests) 2ms{VITEST}", {2: "passed", 3: "passed"}),
        (JS, "npm test", f" ✓ sum.test.js (2 tests | 1 skipped) 2ms{VITEST}", {}),
        (
            RUST,
            "cargo test",
            "running 1 test\ntest cart::tests::adds ... ok\ntest result: ok. 1 passed;",
            {3: "passed"},
        ),
        (RUST, "cargo test", "running 1 test\ntest tax::tests::adds ... ok\ntest result: ok. 1 passed;", {}),
    ],
)
def test_a_test_is_marked_only_when_it_surely_ran(story, files, command, output, expected):
    file = next(name for name in files if "test" in name or name.endswith(".rs"))
    played = day(story, files).run(command, int("FAILED" in output), output).move(file, 1).wait(seconds=1).play()
    assert marks(played) == expected


def test_marks_follow_edits_and_only_the_edited_test_goes_stale(story):
    work = day(story, PYTHON).move(TESTS, 1).pytest().edit(TESTS, 1, "# A comment\ndef test_total():").restart()
    work.edit(TESTS, 3, "    assert total() == 4").edit(TESTS, 1, "def test_new(): pass\n# A comment")
    assert marks(work.wait(seconds=1).play()) == {3: "stale", 6: "passed"}


def test_a_run_says_nothing_of_the_unlisted_tests_of_a_file_that_was_written_after_it(story):
    work = story(files=PYTHON, start="2001-10-20T09:00:00").open("nvim").pytest(f"{TESTS}::test_total")
    assert marks(work.move(TESTS, 1).wait(seconds=1).play()) == {1: "stale"}


def test_a_failure_sits_on_its_line_until_it_passes(story):
    work = day(story, PYTHON).move(TESTS, 1).pytest(f"{TESTS}::test_total", place=f"{TESTS}:2", error="assert 4 == 3")
    played = work.edit(TESTS, 1, "# A comment\ndef test_total():").pytest().play()
    shown = [[(one["line"], one["text"]) for one in sent["failures"]] for sent in played.received("failures")]
    assert shown == [[(2, "assert 4 == 3")], [(3, "assert 4 == 3")], []]


def test_neotest_and_a_terminal_speak_of_the_same_tests(story):
    def neotest(status, name):
        return f"neotest adapter: neotest-python\nneotest {status}: {TESTS} ▸ {name}\n  {TESTS}:2\n  assert 4 == 3"

    work = day(story, PYTHON).pytest(f"{TESTS}::test_total[1]", f"{TESTS}::test_rate")
    played = work.run("neotest", 0, neotest("passed", "test_total")).play()
    assert played.rows("SELECT name FROM \"check\" WHERE result = 'red'") == [("test_rate",)]
