import gc
import itertools
import logging
import os
import shutil
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from syrupy.extensions.amber import AmberSnapshotExtension

from pair.daemon import client

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_INHERITED = (
    "XDG_",
    "GIT_DIR",
    "GIT_INDEX",
    "GIT_WORK",
    "NVIM",
    "TMUX",
    "OPENAI_",
    "ANTHROPIC_",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "ZDOTDIR",
    "NO_COLOR",
)


def pytest_addoption(parser):
    parser.addoption("--no-query-cache", action="store_true", help="ask the database each time, in this process")


def pytest_configure(config):
    if config.getoption("--no-query-cache"):
        from pair.models import query_cache

        query_cache._answer = lambda db, query, key, find: find()
    # Most objects here are classes and functions that never go, and each full collection would walk them all.
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_sessionfinish():
    gc.freeze()


@pytest.fixture(scope="session")
def closed_homes():
    """The files that stand where the folders of finished tests were."""
    closed = []
    yield closed
    for path in filter(Path.is_file, closed):
        path.unlink()


@pytest.fixture(autouse=True)
def home(monkeypatch, closed_homes):
    """A scratch PAIR_HOME and HOME for every test. A daemon that the test started is stopped afterwards."""
    scratch = Path(tempfile.mkdtemp(prefix="pair-test-")).resolve()
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        monkeypatch.delenv(name)
    for folder in ("user", "pair"):
        (scratch / folder).mkdir(mode=0o700)
    (scratch / "user/.gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n"
    )
    monkeypatch.setenv("HOME", str(scratch / "user"))
    monkeypatch.setenv("PAIR_HOME", str(scratch / "pair"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LANG", "C.UTF-8")
    yield scratch / "pair"
    monkeypatch.setenv("PAIR_HOME", str(scratch / "pair"))
    client.stop()
    shutil.rmtree(scratch, ignore_errors=True)
    # A daemon that a client was just starting would make the folder anew, and stay. It cannot where a file is.
    scratch.touch()
    closed_homes.append(scratch)


class _InOneFolder(AmberSnapshotExtension):
    @classmethod
    def dirname(cls, *, test_location):
        return str(Path(__file__).parent / "snapshots")


@pytest.fixture
def snapshot(snapshot):
    """Every snapshot lands in tests/snapshots/, wherever its test is."""
    return snapshot.use_extension(_InOneFolder)


@pytest.fixture
def zone():
    """Call it with a value for `TZ`."""
    with pytest.MonkeyPatch.context() as patch:

        def enter(name):
            patch.setenv("TZ", name)
            time.tzset()

        yield enter
    time.tzset()


@pytest.fixture
def repo(tmp_path):
    """A git repository with one commit, on a branch that names a goal."""
    from tests.support.repos import make_repo

    return make_repo(tmp_path / "hookd", {"ws.py": "TIMEOUT = 5\nRETRIES = 3\n"}, branch="fix/reconnect-after-sleep")


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """An empty database of today's format. Copying it is much quicker than migrating for each story."""
    from pair.models import database

    with closing(database.connect(tmp_path_factory.mktemp("migrated") / "sessions.sqlite")) as connection:
        yield connection


@pytest.fixture
def story(tmp_path, caplog, migrated, monkeypatch):
    """Makes stories. The engine survives a handler that raises, so a test must look in the log to know of one."""
    from pair.models import migrations
    from tests.support.story import Story

    def migrate_by_copy(connection, file, *scripts):
        if not scripts and not file.stat().st_size:
            migrated.backup(connection)
        migrate(connection, file, *scripts)

    migrate = migrations.migrate
    monkeypatch.setattr(migrations, "migrate", migrate_by_copy)
    numbers = itertools.count(1)
    yield lambda **header: Story(tmp_path / f"story-{next(numbers)}", **header)
    faults = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not faults, "\n".join(logging.Formatter().format(record) for record in faults[:2])
