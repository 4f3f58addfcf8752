import json
import subprocess
import sys

import pytest

from pair.place import Place
from pair.privacy.masking import mask
from pair.readers.read import read_run

RED = "FAILED tests/test_a.py::test_x - assert 1 == 2\n1 failed, 2 passed in 0.03s\n"


@pytest.fixture
def read(tmp_path):
    def read(command, exit_code, output, files=(), folder="."):
        for file in files:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).touch()
        return read_run(command, exit_code, output, tmp_path / folder, tmp_path, mask)

    return read


def traceback(file, message="KeyError: 'a'", line=3):
    return f'Traceback (most recent call last):\n  File "{file}", line {line}, in f\n    g()\n{message}\n'


@pytest.mark.parametrize(
    ("command", "exit_code", "kind", "red", "complete"),
    [
        ("pytest", 0, "tests", False, True),
        ("cd api && uv run pytest -q", 1, "tests", True, True),
        ("npm run test:unit", 0, "tests", False, True),
        ("pytest | tail", 0, "tests", False, False),
        ("pytest || true", 0, "tests", False, False),
        ("pytest | grep FAILED", 1, "tests", False, False),
        ("pytest && grep x y", 1, "tests", True, True),
        ("pytest --collect-only", 0, "other", False, True),
        ("pytest", 130, "tests", False, False),
        ("cargo build", 101, "build", True, True),
        ("make && ./demo", 139, "other", True, True),
        ("./server", 143, "other", False, False),
        ("git diff --exit-code", 1, "other", False, True),
        ("[ -f x ]", 1, "other", False, True),
        ("./test", 1, "other", True, True),
    ],
)
def test_without_output_the_command_and_exit_code_decide(read, command, exit_code, kind, red, complete):
    reading = read(command, exit_code, None)
    assert (reading.kind, reading.red, reading.complete) == (kind, red, complete)


@pytest.mark.parametrize(
    "command", ["cat old.log", "tail -n 50 ci.log | grep -i fail", "git show", "gh run view --log"]
)
def test_showing_an_old_log_is_not_a_run(read, command):
    reading = read(command, 0, RED)
    assert (reading.kind, reading.red, reading.failing) == ("other", False, ())


def test_a_traceback_is_red_only_if_the_exit_code_cannot_speak_against_it(read):
    assert not read("python job.py", 0, traceback("job.py") + "retried, done").red
    assert read("python job.py 2>&1 | tee log", 0, traceback("job.py")).red


@pytest.mark.parametrize("last_line", ["FAIL", "make: *** [Makefile:2: test] Error 1", "FAILED (errors=1)"])
def test_one_red_line_behind_a_pipe_is_red(read, last_line):
    assert read("make test 2>&1 | tail -1", 0, last_line).red


def test_a_few_lines_of_pytest_are_enough(read):
    reading = read("pytest", 1, "ws.py:4: KeyError\nFAILED test_ws.py::test_x\n1 failed, 5 passed", ["ws.py"])
    assert (reading.passed, reading.failed, reading.complete) == (5, 1, True)
    assert reading.failures[0].place == Place("ws.py", 4)


def test_logs_and_warnings_are_no_places(read):
    go = "--- FAIL: TestA (0.00s)\n    a_test.go:3: starting\n    a_test.go:4: got 1\nFAIL\tm\t0.1s"
    assert read("go test", 1, go, ["a_test.go"]).places == (Place("a_test.go", 4),)
    other = "warning: unused\n --> a.rs:1:1\n2026/01/02 10:00:00 a.rs:2: started\na.rs:3: bad input"
    assert read("cargo run", 1, other, ["a.rs"]).places == (Place("a.rs", 3),)


def test_a_run_told_to_stop_at_a_failure_is_not_complete(read):
    output = "  1 passing (1ms)\n  1 failing\n\n  1) a:\n     Error: no"
    assert [read(command, 1, output).complete for command in ("mocha", "mocha --bail")] == [True, False]


def test_a_typo_is_told_from_a_script_that_lacks_a_program(read):
    assert read("pytset", 127, "bash: pytset: command not found").idle
    assert read("pytset", 127, "zsh: command not found: pytset").idle
    assert read("pytset", 127, None).idle
    assert not read("./check", 127, "./check: line 3: jq: command not found").idle
    assert not read("npm test", 127, "> jest\nsh: 1: jest: not found").idle


def test_a_checker_that_fails_after_green_tests_is_a_red_build(read):
    reading = read("make check", 2, "3 passed in 0.1s\na.py:4: error: Bad type\n", ["a.py"])
    assert (reading.kind, reading.red, reading.places) == ("build", True, (Place("a.py", 4),))


def test_two_runners_in_one_command_add_up(read):
    reading = read("make test", 2, RED + "\n  4 passing (3ms)\n")
    assert (reading.passed, reading.failed) == (6, 1)


def test_places_are_the_projects_own_files(read, tmp_path):
    files = ["my app/main.py", "pkg/__init__.py", ".venv/lib/site-packages/x.py", "node_modules/y/y.js", "pkg/a b.c"]
    assert read("python x", 1, traceback(tmp_path / files[0]), files).places == (Place("my app/main.py", 3),)
    assert read("python x", 1, traceback("__init__.py"), folder="pkg").places == (Place("pkg/__init__.py", 3),)
    assert read("./check", 1, f"  at f ({tmp_path}/pkg/a b.c:7:1)").places == (Place("pkg/a b.c", 7),)
    for foreign in (tmp_path / files[2], files[3], "/usr/lib/pkg/__init__.py", __file__, "gone.py", "x" * 900 + ".py"):
        assert read("python x", 1, traceback(foreign)).places == ()


def test_a_bare_file_name_is_a_place_only_when_one_file_has_it(read):
    reading = read("./check", 1, "one.c:1: bad\ntwo.c:2: bad", ["a/one.c", "a/two.c", "b/two.c"])
    assert reading.places == (Place("a/one.c", 1),)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("E: <A at 0x7f01>", "E: <A at 0x7fee>", True),
        ("E: gave up after 1.2s at 10:00:01", "E: gave up after 1.31s at 10:02:44", True),
        ("E: no /tmp/pytest-1/a", "E: no /tmp/pytest-2/a", True),
        ("E: 1 != 2", "E: 1 != 3", False),
        ("KeyError: 'a'", "KeyError: 'b'", False),
    ],
)
def test_a_signature_ignores_what_is_incidental(read, first, second, same):
    one, other = (read("python a.py", 1, traceback("a.py", *at), ["a.py"]) for at in ((first, 3), (second, 9)))
    assert (one.signature == other.signature) is same


@pytest.mark.parametrize(
    "output",
    [
        "FAILED t.py::test_x - API_TOKEN=\x1b[1mhunter2hunter2\x1b[0m\n1 failed in 0.1s",
        '<testsuite><testcase name="x"><failure message="API_TOKEN&#61;hunter2hunter2"/></testcase></testsuite>',
    ],
)
def test_no_failure_holds_a_secret(read, output):
    (failure,) = read("pytest", 1, output).failures
    assert "API_TOKEN" in failure.message
    assert "hunter2" not in failure.message


def inspect(folder, *arguments, output=b""):
    command = [sys.executable, "-m", "pair", "inspect-run", *arguments]
    return subprocess.run(command, input=output, cwd=folder, capture_output=True, check=False)


def test_inspect_run_reads_a_real_pytest_from_a_subfolder_and_stores_nothing(repo, home):
    (repo / "api").mkdir()
    (repo / "api/test_a.py").write_text("def test_ok(): pass\ndef test_no(): assert 0, 'API_TOKEN=hunter2hunter2'\n")
    pytest_run = [sys.executable, "-m", "pytest", "--color=yes", "--disable-plugin-autoload"]
    output = subprocess.run(pytest_run, cwd=repo / "api", capture_output=True, check=False).stdout
    arguments = ("--command", "pytest", "--exit", "1")
    assert json.loads(
        inspect(repo / "api", *arguments, "--json", output=b"\xff noise\n" * 200_000 + output).stdout
    ) == {
        "kind": "tests",
        "red": True,
        "passed": 1,
        "failed": 1,
        "failing": ["test_a.py::test_no"],
        "places": ["api/test_a.py:2"],
        "crash": None,
    }
    summary = inspect(repo / "api", *arguments, output=output).stdout.decode()
    assert summary.startswith(
        "Red: a test run (pytest), 1 passed, 1 failed.\n✗ test_a.py::test_no\n    api/test_a.py:2: "
    )
    assert "hunter2" not in summary
    assert list(home.iterdir()) == []


def test_inspect_run_refuses_a_bad_exit_code_in_one_line(tmp_path):
    done = inspect(tmp_path, "--command", "x", "--exit", "one")
    assert (done.returncode, done.stderr.count(b"\n"), b"--exit" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("flags", [("-q", "--tb=line"), ("-v", "-rN", "--tb=no")])
def test_pytest_names_the_tests_of_a_path_with_a_space(read, tmp_path, flags):
    (tmp_path / "my tests").mkdir()
    (tmp_path / "my tests/test_a.py").write_text("def test_x():\n    raise OSError('upload FAILED')\n")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *flags],
        cwd=tmp_path,
        env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert read("pytest", 1, run.stdout).failing == ("my tests/test_a.py::test_x",)


def test_a_headings_colon_is_no_part_of_the_tests_name(read):
    output = "Error: test_err(CartTest):\n  NoMethodError\n\n2 tests, 1 assertions, 0 failures, 1 errors\n"
    assert read("ruby cart_test.rb", 1, output).failing == ("test_err(CartTest)",)


def test_a_pytest_parameter_with_two_colons_stays_in_the_name(read):
    reading = read("pytest", 1, RED.replace("test_x", "TestHost::test_parse[::1]"))
    assert [failure.name for failure in reading.failures] == ["test_parse[::1]"]


@pytest.mark.parametrize(
    ("error", "failed"),
    [
        ("AttributeError: type object 'Cart' has no attribute 'test_totl'", 0),
        (
            "ImportError: Failed to import\n"
            + traceback("loader.py", "ModuleNotFoundError: No module named 't.test_totl'"),
            0,
        ),
        (
            "ImportError: Failed to import\n"
            + traceback("test_totl.py", "ModuleNotFoundError: No module named 'yaml'"),
            1,
        ),
    ],
)
def test_a_name_that_unittest_cannot_find_is_no_failing_test(read, error, failed):
    heading = f"{'=' * 70}\nERROR: test_totl (unittest.loader._FailedTest.test_totl)\n{'-' * 70}\n"
    reading = read("python -m unittest x | cat", 0, f"{heading}{error}\n\nRan 1 test in 0.000s\n\nFAILED (errors=1)\n")
    assert (reading.red, reading.passed, reading.failed, len(reading.failing)) == (True, 0, failed, failed)


def test_an_error_in_a_library_template_has_the_place_that_asked_for_it(read):
    output = (
        "/usr/include/c++/12/bits/stl_algo.h:4820:18:   required from ‘void std::sort(_RAIter, _RAIter)’\n"
        "v.cpp:5:11:   required from here\n"
        "/usr/include/c++/12/bits/predefined_ops.h:45:23: error: no match for ‘operator<’\n"
        "v.cpp:7:2:   required from here\n"
        "/usr/include/c++/12/bits/move.h:9:3: warning: unused\n"
        "v.cpp:9:1: error: expected ‘;’\n"
    )
    assert read("g++ v.cpp", 1, output, ["v.cpp"]).places == (Place("v.cpp", 5), Place("v.cpp", 9))


def test_a_todo_that_fails_in_junit_xml_counts_as_neither(read):
    output = '<testsuite><testcase name="b"><skipped type="todo"/><failure/></testcase><testcase name="a"/></testsuite>'
    reading = read("node --test --test-reporter=junit", 0, output)
    assert (reading.red, reading.passed, reading.failed) == (False, 1, 0)


@pytest.mark.parametrize(("command", "exit_code"), [("dotnet test", 1), ("dotnet test | tee log", 0)])
def test_each_dotnet_project_counts(read, command, exit_code):
    output = (
        "  Failed Shop.CartTests.Adds(n: 2) [< 1 ms]\n  Error Message:\n   want 3\n  Stack Trace:\n"
        "     at Shop.CartTests.Adds(Int32 n) in A/CartTests.cs:line 14\n\n"
        "Failed!  - Failed:     1, Passed:     9, Skipped:     0, Total:    10, Duration: 30 ms - A.dll (net8.0)\n"
        "Test run for B.dll (.NETCoreApp,Version=v8.0)\nA total of 1 test files matched the specified pattern.\n\n"
        "Passed!  - Failed:     0, Passed:     5, Skipped:     0, Total:     5, Duration: 9 ms - B.dll (net8.0)\n"
    )
    reading = read(command, exit_code, output, ["A/CartTests.cs"])

    assert (reading.red, reading.passed, reading.failed) == (True, 14, 1)
    (failure,) = reading.failures
    assert (failure.id, failure.message) == ("Shop.CartTests.Adds(n: 2)", "want 3")
    assert failure.place == Place("A/CartTests.cs", 14)


def test_a_folder_of_libraries_holds_the_users_code_when_they_work_in_it(read):
    files = ["vendor/sub/m.py", "vendor/sub/node_modules/y.py"]
    assert read("python m.py", 1, traceback("m.py"), files, "vendor/sub").places == (Place(files[0], 3),)
    assert read("python m.py", 1, traceback("node_modules/y.py"), files, "vendor/sub").places == ()
    assert read("python x.py", 1, traceback(files[0]), files).places == ()


def test_a_test_that_throws_under_ava_has_its_own_name_and_place(read):
    output = (
        "  ✔ zero\n  ✘ [fail]: adds\n  ✘ [fail]: booms Error thrown in test\n  ─\n\n  adds\n\n  test/a.js:3\n\n"
        "  Difference (- actual, + expected):\n\n  - -1\n  + 3\n\n  booms\n\n  TypeError: no\n"
        "      at boom (lib.js:1:49)\n\n  ─\n\n  2 tests failed\n"
    )
    thrown = read("ava", 1, output, ["test/a.js", "lib.js"]).failures[1]
    assert (thrown.id, thrown.place, thrown.message) == ("booms", Place("lib.js", 1), "TypeError: no")


def test_the_command_that_meson_ran_is_not_why_it_failed(read):
    output = (
        "1/3 x:good   OK     0.00s\n2/3 x:evil   FAIL   0.00s   killed by signal 6 SIGABRT\n"
        ">>> MALLOC_PERTURB_=249 /b/bad\n\n3/3 x:known   EXPECTEDFAIL   0.00s\n\nOk:     1\nFail:   1\n"
    )
    assert [one.message for one in read("meson test", 1, output).failures] == ["killed by signal 6 SIGABRT"]
