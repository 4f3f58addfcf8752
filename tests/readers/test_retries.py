import pytest

from pair.readers.retries import is_retry


@pytest.mark.parametrize(
    ("failed", "complaint", "later"),
    [
        ("cargo test --relase", "error: unexpected argument '--relase' found", "cargo test"),
        ("go test -rn X ./...", "flag provided but not defined: -rn", "go test -run X ./..."),
        ("gcc -Wal a.c", "gcc: error: unrecognized command-line option ‘-Wal’; did you mean ‘-Wall’?", "gcc a.c"),
        ("npm run biuld", 'npm error Missing script: "biuld"', "npm run build"),
        ("make chek", "make: *** No rule to make target 'chek'.  Stop.", "make check"),
        ("git psuh", "git: 'psuh' is not a git command. See 'git --help'.", "git push"),
        ("pytest test/a.py", "ERROR: file or directory not found: test/a.py", "pytest tests/a.py"),
        ("git push origin mian", "error: src refspec mian does not match any", "git push origin main"),
        ("git push orign main", "fatal: 'orign' does not appear to be a git repository", "git push origin main"),
        ("git rebase mian", "fatal: invalid upstream 'mian'", "git rebase main"),
        ("mypy stok.py", "stok.py: error: Cannot read file: No such file or directory", "mypy stock.py"),
        ("go test ./qq", "stat /code/app/qq: directory not found", "go test ./q"),
        ("java x.Mian", "Error: Could not find or load main class x.Mian", "java x.Main"),
        ("pytest --verbos", "", "uv run pytest --verbose"),
        ("make tset", "", "make test"),
        ("git push", "", "git push -u origin fix"),
        ("git push origin fix", "", "git pull --rebase && git push -f origin HEAD"),
        ("git commit -m one", "", "git commit -am two"),
        ("git pull", "", "git rebase --continue"),
    ],
)
def test_the_same_thing_done_right(failed, complaint, later):
    assert is_retry(later, True, failed, complaint)


@pytest.mark.parametrize(
    ("failed", "complaint", "later"),
    [
        ("pytest tests/test_a.py", "", "pytest tests/test_b.py"),
        ("pytest --runslow", "", "pytest"),
        ("make test12", "", "make test21"),
        ("make app", "make: *** No rule to make target 'a.c', needed by 'app'.  Stop.", "make clean"),
        ("make lint", "ruff: error: unexpected argument '--fixx' found", "make test"),
        ("pytest --verbos", "pytest: error: unrecognized arguments: --verbos", "mypy ."),
        ("git push origin a", "", "git push origin b"),
        ("git push", "", "git push --dry-run -f"),
        ("git push", "", "git pull"),
        ("pytest && git push", "", "git push"),
    ],
)
def test_something_else_leaves_the_failure_open(failed, complaint, later):
    assert not is_retry(later, True, failed, complaint)


def test_a_push_that_fails_again_is_not_got_past():
    assert not is_retry("git push -f", False, "git push", "")
