"""The search for where a failure begins, and the reading of a command that is to be run again."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pair.errors import PairError
from pair.features.investigations.bisecting import next_to_try, span_of
from pair.features.investigations.rerunning import only_checks, reads_as_command
from pair.features.investigations.symptom import Symptom
from pair.readers.read import read_run
from pair.workspace.command_paths import moved
from tests.support.story import pytest_output


def search(line):
    known = {0: "fails"}
    while (at := next_to_try(known, len(line))) is not None:
        assert at not in known
        known[at] = line[at]
    return span_of(known), len(known)


@given(st.integers(1, 1000), st.integers(1, 1000))
def test_a_clean_history_takes_few_runs(failing, passing):
    span, runs = search(["fails"] * failing + ["passes"] * passing)
    assert span == (failing - 1, failing)
    assert runs <= 2 * failing.bit_length() + 2


@given(st.lists(st.sampled_from(["fails", "passes", "absent", "other"]), max_size=80))
def test_any_history_ends_with_two_sides_that_were_seen(older):
    line = ["fails", *older]
    (bad, before), _ = search(line)
    assert line[bad] == "fails"
    assert before is None or (before > bad and line[before] in ("passes", "absent"))


@pytest.mark.parametrize(
    ("stretches", "span"),
    [
        ([("fails", 20), ("other", 6), ("fails", 5), ("passes", 19)], (30, 31)),
        ([("fails", 10), ("passes", 2), ("absent", 38)], (9, 10)),
        ([("fails", 10), ("passes", 2), ("other", 38)], (9, 10)),
        ([("fails", 10), ("other", 3), ("passes", 37)], (9, 13)),
        ([("fails", 50)], (49, None)),
    ],
)
def test_versions_that_cannot_tell_are_stepped_over(stretches, span):
    assert search([verdict for verdict, count in stretches for _ in range(count)])[0] == span


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        (pytest_output(["test_a"], error="assert 7 == 6"), "fails"),
        (pytest_output(["test_a"], error="KeyError: 'x'"), "other"),
        (pytest_output(["test_b"]), "passes"),
        (pytest_output(["test_b"], passed=0), "other"),
        (pytest_output(), "passes"),
        ("no tests ran in 0.01s\n", "other"),
    ],
)
def test_the_same_failure_is_told_from_others(tmp_path, output, verdict):
    def read(text):
        return read_run("pytest -q", int("failed" in text), text, tmp_path, tmp_path)

    symptom = Symptom().as_in(read(pytest_output(["test_a"], error="AssertionError: assert 5 == 6")))
    assert symptom.judge(read(output)) == verdict


def test_prose_is_no_command():
    assert all(map(reads_as_command, ["pytest -x", "make test", "./check.sh", "python tools/check.py", "cargo build"]))
    assert not any(map(reads_as_command, ["make it stop", "reboot bug", "rm is broken", "python crash", "test_total"]))


def test_only_tests_and_builds_go_ahead_unasked():
    assert all(only_checks(line, True) for line in ["cd web && npm test | tail", "./run_tests.sh", "uv run pytest"])
    risky = ["./deploy.sh", "rm -rf ~/x; pytest", "make test deploy", "sudo make test", "pytest $(./x)", "./ci.sh"]
    assert not any(only_checks(line, True) for line in risky)


def test_paths_into_the_users_tree_lead_into_the_worktree():
    top, scratch = Path("/w/app"), Path("/data/app")
    line = "cd /w/app/web; source .venv/bin/activate && /w/app/bin/t '/w/app' /w/app2 /x/w/app"
    assert (
        moved(line, top, top, scratch)
        == "cd /data/app/web; source .venv/bin/activate && /data/app/bin/t '/data/app' /w/app2 /x/w/app"
    )
    for line in ("git stash && pytest", "cd ../other && pytest", "cd $SRC; make"):
        with pytest.raises(PairError):
            moved(line, top, top, scratch)
