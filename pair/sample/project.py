"""The sample project, in a scratch folder with a Pair home of its own."""

import contextlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pair import paths
from pair.daemon import client
from pair.errors import PairError
from pair.git.runner import git_blocking
from pair.install import program

TIMEOUT_LINE = "RECONNECT_TIMEOUT_MS = 5000"
BROKEN_LINE = "    return attempt > RETRIES"
FIXED_LINE = "    return attempt < RETRIES"

_WS = f'''\
"""Reconnecting after the laptop has slept.

This is a scratch project with one red test. Things to try:

  :!pytest -q            Pair sees the test fail.
  Mend should_retry      It wants < for >. Then :w and :!pytest -q
  Change the timeout     Or begin a function, and leave a TODO in it.
  Ctrl-W w               To the chat and back (in tmux, move as usual).
  :Pair end              The debrief. q closes it.
  :q                     Then open it again, to be picked up.
"""

{TIMEOUT_LINE}
RETRIES = 3


def should_retry(attempt):
{BROKEN_LINE}


def backoff(attempt):
    """Seconds to wait before this attempt."""
    return 2**attempt
'''

_TEST_WS = """\
from ws import backoff, should_retry


def test_reconnect():
    assert should_retry(attempt=1)


def test_first_wait():
    assert backoff(0) == 1
"""

_FILES = {"ws.py": _WS, "test_ws.py": _TEST_WS, ".gitignore": "__pycache__/\n.pytest_cache/\n"}
# The user's own git config may sign commits, run hooks, or name nobody.
_GIT_CONFIG = {
    "user.name": "Sample",
    "user.email": "sample@example.com",
    "commit.gpgsign": "false",
    "core.hooksPath": ".git/hooks",
}


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """Make the project and yield its root. This process's environment points into the scratch folder from here on."""
    if shutil.which("git") is None:
        raise PairError("Pair needs git, and there is none on PATH.")
    with tempfile.TemporaryDirectory(prefix="pair-sample-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        _enter(folder / "home")
        try:
            yield _make(folder / "hookd")
        finally:
            client.stop()


def _enter(home: Path) -> None:
    for name in [name for name in os.environ if name.startswith(("GIT_DIR", "GIT_WORK", "GIT_INDEX", "PYTEST_"))]:
        del os.environ[name]
    os.environ["PAIR_HOME"] = str(paths.private_folder(home))
    # A fix of one character, saved within a second, would otherwise be hidden by the cached bytecode.
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    os.environ.update(program.environment())
    if shutil.which("pytest") is None:
        raise PairError("The sample needs pytest. Install it beside Pair.")
    paths.config_file().write_text(json.dumps({"pickUpAfterMinutes": 0, "board": None}))


def _make(root: Path) -> Path:
    root.mkdir()
    for name, text in _FILES.items():
        (root / name).write_text(text)
    git_blocking(root, "init", "-q")
    git_blocking(root, "symbolic-ref", "HEAD", "refs/heads/fix/reconnect-after-sleep")
    for key, value in _GIT_CONFIG.items():
        git_blocking(root, "config", key, value)
    git_blocking(root, "add", "-A")
    git_blocking(root, "commit", "-qm", "Start hookd")
    return root
