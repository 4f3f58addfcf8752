import pytest
from hypothesis import given
from hypothesis import strategies as st

from pair.readers.programs import is_own, is_trivial
from pair.readers.scope import Invocation, covers, same_command


def at_root(*commands):
    return [Invocation(command, ".") for command in commands]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("pytest", "CI=1 uv run --with x python -m pytest -xvs --tb short 2>&1 | tail -n 5"),
        ("pytest tests/", "time .venv/bin/pytest -q ./tests > out.txt"),
        ("pytest -k 'a or b'", "bash -c \"pytest -k 'a or b'\""),
        ("npm test", "npm run test -- --verbose"),
        ("npx vitest run", "yarn vitest --reporter=dot"),
        ("go test ./...", "go test -v -count=1 ./..."),
        ("cargo test", "cargo test -q -- --nocapture"),
        ("make test", "clear; make -j test"),
    ],
)
def test_wrappers_and_display_flags_make_no_other_command(a, b):
    assert same_command(*at_root(a, b))


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        *(("pytest", f"pytest {part}") for part in ("-k cart", "-m slow", "--lf", "--deselect a.py::b", "--ignore=a")),
        ("pytest tests", "pytest tests/test_a.py"),
        ("pytest a.py", "pytest a.py::TestA"),
        ("pytest a.py::test_x", "pytest 'a.py::test_x[1]'"),
        ("pytest -m slow", "pytest -m slow -k cart"),
        ("pytest", "cd api && pytest"),
        ("pytest", "PYTEST_ADDOPTS='-k a' pytest"),
        ("python -m unittest", "python -m unittest tests.test_a.A"),
        ("go test ./...", "go test"),
        ("go test ./a/...", "go test ./a -run TestX"),
        ("cargo test", "cargo test median"),
        ("cargo test", "cargo test --lib"),
        ("npm test", "npm test -- -t slug"),
        ("npx mocha", "npx mocha --grep queue"),
        ("node --test", "node --test test/a.js"),
        ("rspec spec/a_spec.rb", "rspec spec/a_spec.rb:8"),
        ("ctest --test-dir build", "ctest --test-dir build -R ring"),
        ("ruff check && pytest", "pytest"),
    ],
)
def test_a_wider_green_covers_and_a_partial_one_does_not(wide, narrow):
    assert covers(*at_root(wide, narrow))
    assert not covers(*at_root(narrow, wide))
    assert not same_command(*at_root(narrow, wide))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("pytest -k a", "pytest -k b"),
        ("pytest tests/a", "pytest tests/ab"),
        ("pytest", "pytest --runslow"),
        ("pytest", "pytest --collect-only"),
        ("pytest", "mypy"),
        ("make", "make test"),
        ("go test", "go test ./a"),
        ("cargo test", "cargo test -- --ignored"),
        ("npm test", "cd web && npm test"),
        ("python a.py", "python a.py --fast"),
        ("ls", "pytest"),
    ],
)
def test_when_unsure_neither_covers(a, b):
    assert not covers(*at_root(a, b))
    assert not covers(*at_root(b, a))


@pytest.mark.parametrize(
    ("green", "red", "test", "ran"),
    [
        ("pytest tests/test_a.py", "pytest", "tests/test_a.py::test_x", True),
        ("pytest tests/test_a.py::test_x", "pytest", "tests/test_a.py::test_x[a b]", True),
        ("pytest tests/test_a.py", "pytest", "tests/test_a.py", True),
        ("pytest tests/test_a.py", "make test", "tests/test_a.py::test_x", True),
        ("npx jest test/a.test.js", "npx jest", "test/a.test.js › a › b", True),
        ("vitest query base", "vitest", "test/query.test.ts > a > b", True),
        ("vitest base", "vitest", "test/query.test.ts > base", False),
        ("python -m unittest test_a", "python -m unittest", "test_a.A.test_x", True),
        ("pytest tests/test_b.py", "pytest", "tests/test_a.py::test_x", False),
        ("pytest tests/test_a.py::test_x", "pytest", "tests/test_a.py::test_xy", False),
        ("pytest tests/test_a.py -k y", "pytest", "tests/test_a.py::test_x", False),
        ("pytest tests/test_a.py", "pytest --runslow", "tests/test_a.py::test_x", False),
        ("cd web && pytest tests", "cd api && pytest", "tests/test_a.py::test_x", False),
    ],
)
def test_a_narrower_green_covers_a_test_that_it_surely_ran(green, red, test, ran):
    assert covers(*at_root(green, red), test) is ran


def test_cd_and_the_folder_come_to_the_same():
    assert same_command(Invocation("(cd api && pytest)", "."), Invocation("pytest", "api"))
    assert not same_command(Invocation("pytest", "web"), Invocation("pytest", "api"))


@pytest.mark.parametrize(
    ("command", "trivial", "own"),
    [
        ("ls -la | wc -l", True, False),
        ("cd x && git -C y status", True, False),
        ("cd x && nvim a.py", True, True),
        ("$EDITOR a.py", True, True),
        ("pair last", True, True),
        ("pair run -- pytest", False, True),
        ("nvim a.py && pytest", False, False),
        ("nvim --headless -c PlenaryBustedDirectory", False, False),
        ("cat input | python a.py", False, False),
        ("git push", False, False),
    ],
)
def test_trivial_and_own_commands(command, trivial, own):
    assert (is_trivial(command), is_own(command)) == (trivial, own)


WORDS = (
    "pytest python -m uv run cd go test npm bash -c -k -xv -- ./... a.py::b && | ; ( ) ' \" \\ $( > 2>&1 A=1 timeout"
)


@given(st.one_of(st.lists(st.sampled_from(WORDS.split())).map(" ".join), st.text()))
def test_any_line_is_the_same_as_itself_and_covers_itself(command):
    assert same_command(*at_root(command, command))
    assert covers(*at_root(command, command), "a.py::b")
