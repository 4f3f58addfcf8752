"""The user's test command, made to run once and on chosen files."""

import pytest

from pair.readers import one_shot


@pytest.mark.parametrize(
    ("typed", "tool", "watched", "once"),
    [
        ("pytest -q", "pytest", False, "pytest -q {tests}"),
        ("uv run pytest -x -k cart tests/a.py::test_b --pdb", "pytest", False, "uv run pytest -x {tests}"),
        (
            "python -m pytest -n 4 --ds shop.dev --lf tests",
            "pytest",
            False,
            "python -m pytest -n 4 --ds shop.dev {tests}",
        ),
        ("clear; cd api && A='b c' pytest 2>&1 | tail", "pytest", False, "cd api && A='b c' pytest {tests}"),
        ("pytest --snapshot-update", "pytest", False, "pytest {tests}"),
        ("PYTHONPATH=$PWD pytest", "pytest", False, "PYTHONPATH=$PWD pytest"),
        ("ptw . --now --delay 0.5", "pytest", True, "pytest {tests}"),
        (".venv/bin/ptw -- -q", "pytest", True, ".venv/bin/pytest -q {tests}"),
        ("npx vitest", "vitest", True, "npx vitest run {tests}"),
        ("pnpm vitest watch -u src/a.test.ts", "vitest", True, "pnpm vitest run {tests}"),
        ("npx jest --watchAll --coverage", "jest", True, "npx jest {tests} --coverage"),
        ("npm test", "vitest", True, "npm test -- {tests} --run"),
        ("yarn test:watch -t adds", "jest", True, "yarn test:watch {tests} --watch=false --watchAll=false"),
        ("pnpm test", "vitest", True, "pnpm run test {tests} --run"),
        ("pnpm -r test", "jest", False, "pnpm -r run test --watch=false --watchAll=false"),
        ("pnpm --filter=api run test", "vitest", False, "pnpm --filter=api run test --run"),
        ("npm test -w api", "vitest", False, "npm test -w api -- --run"),
        ("node --test --watch", "node", True, "node --test {tests}"),
        ("go test -race -run TestA ./cart", "go", False, "go test -race {tests}"),
        ("cargo watch -x 'test --lib'", "cargo", True, "cargo test --lib"),
        ("cargo test", "cargo", False, "cargo test"),
        ("make test", "pytest", False, "make test"),
        ("bats tests/*.bats", "tap", False, "bats tests/*.bats"),
        ("make test-watch", "pytest", True, None),
        ("npm test", "mocha", True, None),
        ("ls *.py | entr pytest", "pytest", True, None),
        ("pytest && ./deploy.sh", "pytest", False, None),
        ("rm -r data; pytest", "pytest", False, None),
        ("git stash; pytest; git stash pop", "pytest", False, None),
    ],
)
def test_a_command_is_made_to_run_once(typed, tool, watched, once):
    assert one_shot.one_shot(typed, tool, watched) == once


@pytest.mark.parametrize(
    ("line", "tests", "filled"),
    [
        ("pytest {tests}", ["a b/test_c.py", "-x_test.py"], "pytest 'a b/test_c.py' ./-x_test.py"),
        ("sh -c 'pytest {tests}'", ["test_$(touch x).py"], "sh -c 'pytest'"),
        ("pytest {tests}", [f"test_{number}.py" for number in range(26)], "pytest"),
        ("go test {tests}", [], "go test ./..."),
    ],
)
def test_file_names_stay_names(line, tests, filled):
    assert one_shot.TestCommand(line, ".", "sh").on(tests) == filled
