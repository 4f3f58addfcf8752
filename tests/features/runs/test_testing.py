"""`/test`, and the same on save. The runner is a script that prints as pytest does, for the files that it is given."""

import pytest

from tests.support.story import pytest_output

FILES = {
    "cart.py": "from tax import RATE\n",
    "tax.py": "RATE = 2\n",
    "lonely.py": "X = 1\n",
    "README.md": "Words.\n",
    "tests/conftest.py": "X = 1\n",
    "tests/test_checkout.py": "import cart\n",
    "tests/test_tax.py": "X = 1\n",
    "tests/test_other.py": "import os\n",
}


@pytest.fixture(autouse=True)
def runner(tmp_path, monkeypatch):
    program = tmp_path / "bin/pytest"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\necho "$# passed in 0.01s"\n')
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(program.parent), prepend=":")
    monkeypatch.setenv("SHELL", "/bin/sh")


def day(story, **config):
    return story(files=FILES, **config).open("nvim").open("chat")


def ran(played, route):
    return [command for (command,) in played.rows(f"SELECT command FROM run WHERE route = '{route}'")]


@pytest.mark.parametrize(
    ("changed", "tests"),
    [
        ("tax.py", " tests/test_checkout.py tests/test_tax.py"),
        ("tests/test_other.py", " tests/test_other.py"),
        ("tests/conftest.py", " tests/test_checkout.py tests/test_other.py tests/test_tax.py"),
        ("lonely.py", ""),
    ],
)
def test_it_runs_the_tests_that_the_change_touches(story, changed, tests):
    played = day(story).pytest(command="pytest -q -k old").edit(changed, 1).save(changed).say("/test").play()
    assert ran(played, "rerun") == [f"pytest -q{tests}"]
    assert bool(played.said("No test names or imports lonely.py, so all tests run.")) == (not tests)


def test_it_takes_no_command_from_the_repository(story):
    files = {**FILES, "Makefile": "test:\n\ttouch ran\n", "package.json": '{"scripts": {"test": "touch ran"}}'}
    played = story(files=files).open("chat").say("/test").say("/test on-save").save("tax.py").play()
    assert len(played.said("Pair knows no test command")) == 2
    assert played.rows("SELECT command FROM run") == []


def test_it_says_when_edits_are_not_saved(story):
    played = day(story).pytest().edit("tax.py", 1).say("/test all").play()
    assert played.said("Running") == ["Your edits in tax.py are not saved. Running `pytest -q`."]


def test_a_long_command_is_shown_whole_once_and_does_not_bury_the_outcome(story):
    files = {**FILES, **{f"tests/test_rate_{n}.py": "import tax\n" for n in range(20)}}
    played = story(files=files).open("nvim").open("chat").pytest().edit("tax.py", 1).save("tax.py").say("/test").play()
    (running,), (result,) = played.said("Running"), played.said("✓ ")
    assert running.endswith("tests/test_tax.py`.")
    assert result == "✓ pytest (23 passed)"


@pytest.mark.parametrize(
    ("error", "is_told"), [("ModuleNotFoundError: No module named 'tax'", True), ("KeyError", False)]
)
def test_a_missing_module_is_told_with_the_environment_that_lacks_it(story, tmp_path, error, is_told):
    (tmp_path / "output").write_text(pytest_output(["test_tax"], place="tax.py:1", error=error))
    (tmp_path / "bin/pytest").write_text(f"#!/bin/sh\ncat {tmp_path}/output; exit 1\n")
    (result,) = day(story).pytest().say("/test all").play().said("✗ pytest")
    assert ("It ran in Neovim's environment" in result) == is_told


def test_the_config_can_ask_for_the_touched_tests(story):
    saves = day(story, testOnSave={".": "pytest {tests}"}).save("README.md").edit("cart.py", 1).save("cart.py")
    assert ran(saves.play(), "save") == ["pytest tests/test_checkout.py"]


def test_it_is_offered_on_save_once_and_keeps_the_command_that_was_offered(story):
    first = day(story).pytest().edit("cart.py", 1).save("cart.py").say("/test").wait(minutes=3)
    second = first.say("/test").wait(minutes=3).pytest(command="pytest --cache-clear").say("/test on-save").restart()
    played = second.save("cart.py").say("/test off").save("cart.py").say("/new").say("/test").wait(minutes=3).play()
    assert played.said("Your tests pass") == [
        "Your tests pass. Each save could run `pytest -q` for the tests that your change touches: /test on-save"
    ]
    assert ran(played, "save") == ["pytest -q tests/test_checkout.py"]


@pytest.mark.parametrize(("failing", "passes", "offers"), [((), 2, 0), ((), 3, 1), (("test_a",), 3, 0)])
def test_a_command_that_keeps_passing_is_offered(story, failing, passes, offers):
    work = day(story)
    for _ in range(passes):
        work.edit("cart.py", 1).save("cart.py").pytest(*failing)
    assert len(work.wait(minutes=3).play().said("/test on-save")) == offers


def test_it_passes_over_a_command_for_another_package(story):
    passed = "Test Suites: 1 passed, 1 total\nTests:  1 passed, 1 total\n"
    day = story(files={"web/a.js": "let a;\n"}).open("nvim").open("chat")
    day.run("yarn workspace @shop/web test", 0, passed).run("pnpm --filter api test", 0, passed)
    [told] = day.edit("web/a.js", 1).save("web/a.js").say("/test").play().said("Running")
    assert "`yarn workspace @shop/web test --watch=false" in told
