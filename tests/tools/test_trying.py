"""What a trial may claim, and what its scratch copy holds."""

import asyncio

import pytest

from pair import paths
from pair.readers.scope import Invocation
from pair.tools.trying import Trier, UserTests, run_in_copy
from pair.workspace.files import Files
from tests.support.repos import make_repo

RED, GREEN = "def test_a():\n    assert 0\n", "def test_b():\n    pass\n"


def words(root, changed, *commands):
    trier = Trier(UserTests([Invocation(command, ".") for command in commands], tries_changes=True), lambda *_: None)
    buffers = {name: text.splitlines() for name, text in changed.items()}
    return asyncio.run(trier.compare(Files(root, (), {}), Files(root, (), buffers))).words


@pytest.mark.parametrize(
    ("command", "new", "said"),
    [
        ("pytest -q", GREEN, "`pytest -q` runs 1 test fewer with this"),
        ("pytest -q", "def test_c():\n    pass\n" + GREEN, "`pytest -q` passes with this (2 tests)"),
        ("pytest -q", "import pytest\n@pytest.mark.skip\n" + RED + GREEN, "`pytest -q` runs 1 test fewer with this"),
        ("pytest -q", "def (", "test_x.py fails with this, and did not before"),
        (
            "pytest -qx",
            GREEN + RED + "def test_c():\n    assert 0\n",
            "test_a still fails; `pytest -qx` still fails, and does not show whether anything else broke",
        ),
        (
            "pytest --no-such",
            GREEN,
            "not tried: `pytest --no-such` passes no test in a scratch copy, with this or without",
        ),
    ],
)
def test_a_trial_claims_only_what_both_runs_show(tmp_path, monkeypatch, command, new, said):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    assert words(make_repo(tmp_path / "x", {"test_x.py": RED + GREEN}), {"test_x.py": new}, command) == said


def test_outside_git_nothing_is_tried(tmp_path):
    assert words(tmp_path, {"a.py": "A = 1"}, "pytest") == "not tried: the project is not in a git repository"


def test_the_copy_has_buffers_and_nothing_private_and_leads_nowhere_into_the_users_tree(tmp_path):
    files = {"a.txt": "saved\n", ".env": "KEY=1\n", "notes/plan": "x\n", ".gitignore": "built\n", "gone": "x\n"}
    root = make_repo(tmp_path / "x", files).resolve()
    (root / "built").write_text("x\n")
    (root / "gone").unlink()
    (root / "link").symlink_to(root / "a.txt")
    left = paths.private_folder(paths.data_folder() / "copies") / "99999999-of-a-killed-daemon"
    left.mkdir()
    buffers = {"a.txt": ["unsaved"], "new/b.txt": ["new"], ".env": ["KEY=2"]}
    command = Invocation(f"ls -A; cat link new/b.txt; echo lost > link; echo lost > {root}/a.txt", ".")
    output = asyncio.run(run_in_copy(Files(root, ("/notes/",), buffers), command, "touch set-up"))
    assert sorted(output.text.split()) == [".git", ".gitignore", "a.txt", "link", "new", "new", "set-up", "unsaved"]
    assert (root / "a.txt").read_text() == "saved\n"
    assert not list(left.parent.iterdir())
