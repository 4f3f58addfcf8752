"""What each release stored, opened by today's code."""

import asyncio
import hashlib
import json
import logging
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import time_machine

from pair import __version__, config, paths
from pair.git.project import identify
from pair.install import doctor
from pair.models import database, migrations
from pair.models.project import settle_project
from pair.shells import hooks
from pair.shells.records import Reader
from tests.support.repos import git, make_repo
from tests.support.service import InProcess
from tests.support.shells import RC_FILES
from tests.support.surface import pair
from tests.support.week import ANSWER, PASSING_TABLES, WeekModel

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("fixtures/*/sessions.sqlite"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def facts(release, tmp_path, monkeypatch, zone):
    """The release's data and project are in place, though the project has moved. Returns what it said of them."""
    zone("UTC")
    shutil.copyfile(release / paths.DATABASE, paths.database_file())
    git(tmp_path, "clone", "-q", str(release / "project.bundle"), "hookd")
    monkeypatch.chdir(tmp_path / "hookd")
    return json.loads((release / "answers.json").read_text())


def rows(file, query):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute(query).fetchall()


def as_far_as(old, new):
    """`new` without the keys that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def test_this_version_has_its_fixtures():
    assert ".dev" in __version__ or __version__ in [folder.name for folder in RELEASES], "see docs/internals/testing.md"


def test_its_migrations_are_unchanged(release):
    released = [tuple(line.split()) for line in (release / "migrations.sha256").read_text().splitlines()]
    now = [(hashlib.sha256(file.read_bytes()).hexdigest(), file.name) for file in migrations.SCRIPTS]

    assert now[: len(released)] == released, "a change to the schema is a new file"


# Their values are now rows of other tables. tests/models/test_migrations.py follows them there. What is red is a check.
MOVED_COLUMNS = {("promise", "request"), ("promise", "asked_at"), ("race", "leaving"), ("trail", "red")}
# It is now the round's state, which that file follows too.
MOVED_COLUMNS |= {("raceround", "outcome")}


def test_every_row_survives(release, tmp_path):
    old, new = (shutil.copyfile(release / paths.DATABASE, file) for file in (tmp_path / "old", paths.database_file()))

    database.connect(new).close()

    assert rows(new, "PRAGMA user_version") == [(migrations.VERSION,)]
    assert (rows(new, "PRAGMA integrity_check"), rows(new, "PRAGMA foreign_key_check")) == ([("ok",)], [])
    # The index is made of the entries, and the searches below try it.
    stored = "type = 'table' AND name NOT LIKE 'entry_index%' AND name NOT LIKE 'sqlite%'"
    for (table,) in rows(old, f"SELECT name FROM sqlite_master WHERE {stored}"):
        names = rows(old, f"SELECT name FROM pragma_table_info('{table}')")
        columns = ", ".join(f"[{name}]" for (name,) in names if (table, name) not in MOVED_COLUMNS)
        before, after = (set(rows(file, f"SELECT {columns} FROM [{table}]")) for file in (old, new))
        assert (before or table in PASSING_TABLES) and before <= after, table


@pytest.mark.parametrize("release", RELEASES[:1], ids=["0.1.0"])
def test_a_note_gets_its_branch_and_one_that_the_model_failed_to_write_is_written(facts, home):
    file = paths.database_file()
    with closing(sqlite3.connect(file)) as connection, connection:
        ((text,),) = connection.execute("SELECT text FROM note WHERE session_id = 1")
        connection.executescript("""
            UPDATE session SET state = 'unnoted', facts = (SELECT facts FROM note WHERE session_id = 2) WHERE id = 2;
            DELETE FROM note WHERE session_id = 2;
            INSERT INTO deadline VALUES ('session', 2, '2020-01-01 00:00:00.000000', 'debrief');
            UPDATE task SET kind = 'debrief', state = 'blocked' WHERE id = 1;
        """)

    async def start():
        async with InProcess(home, Path.cwd()) as daemon:
            await daemon.drain()

    with time_machine.travel(facts["at"]):
        asyncio.run(start())

    branch = "fix/reconnect-after-sleep"
    assert rows(file, "SELECT session_id, branch FROM note WHERE session_id < 3") == [(1, branch), (2, branch)]
    assert rows(file, "SELECT text FROM note WHERE session_id = 1") == [(text,)]
    assert rows(file, "SELECT state FROM session WHERE id = 2") == [("noted",)]
    assert rows(file, "SELECT id FROM task WHERE kind = 'debrief'") == []


def test_commands_read_what_they_read_then(facts):
    with time_machine.travel(facts["at"], tick=False):
        printed = {name: pair(*asked["arguments"], "--json")[1] for name, asked in facts["answers"].items()}

    for name, asked in facts["answers"].items():
        old, new = asked["printed"], json.loads(printed[name])
        if name == "recall":
            # The ranking is free to improve.
            old, new = (sorted(hits, key=lambda hit: hit["id"]) for hits in (old, new))
        assert old and as_far_as(old, new) == old, name


def test_a_daemon_takes_up_the_unfinished_work(facts, home, caplog):
    file, later = paths.database_file(), datetime.fromisoformat(facts["at"]) + timedelta(seconds=30)

    def states(table):
        return [state for (state,) in rows(file, f"SELECT state FROM {table} ORDER BY id")]

    async def start(model):
        async with InProcess(home, Path.cwd(), model=model.config, watcherModel=None, plan=False) as daemon:
            await daemon.drain()
            return daemon.said()

    assert [states(table)[-1] for table in ("session", "answer", "task", "promise", "suggestion")] == [
        *("active", "streaming", "running", "pending", "offered")
    ]
    # The task starts again before any client has said where the project now is.
    db = database.writer(file)
    settle_project(db, identify(Path.cwd(), []))
    db.commit()
    database.close(db)

    with WeekModel() as model, time_machine.travel(later) as clock:
        assert ANSWER in asyncio.run(start(model))
        assert states("task")[-1] == "completed"
        assert "It broke in commit" in pair("working")[1]

        clock.shift(timedelta(days=2))
        asyncio.run(start(model))
        due = [datetime.fromisoformat(at).replace(tzinfo=UTC) for (at,) in rows(file, "SELECT due FROM deadline")]
        assert min(due) > later + timedelta(days=2)

    assert states("session") == ["noted", "noted", "noted", "open"]
    assert (states("promise")[-1], states("suggestion")[-1]) == ("due", "ignored")
    assert "test_backoff still fails" in pair("last")[1]
    assert rows(file, "SELECT root FROM project") == [(str(Path.cwd()),)]
    assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []


def test_its_export_comes_back_whole(release, tmp_path, monkeypatch):
    monkeypatch.chdir(make_repo(tmp_path / "other", {"a.py": ""}))
    lines = [json.loads(line) for line in (release / "export.jsonl").read_text().splitlines()]

    assert pair("memory", "import", release / "export.jsonl") == (0, f"Imported {len(lines)} entries.\n")

    again = {entry["id"]: entry for entry in map(json.loads, pair("memory", "export", "--all")[1].splitlines())}
    assert [as_far_as(line, again[line["id"]]) for line in lines] == lines


def test_its_config_loads_with_no_warning(release):
    loaded = config.load(release / "config.jsonc")

    assert not loaded.warnings
    assert (loaded.config.model.model, loaded.config.watcher.context_window) == ("scripted", 32000)


def test_its_set_up_is_recognised_and_taken_back(release, monkeypatch):
    monkeypatch.delenv("PAIR_HOME")
    places = {f"rc.{shell}": Path.home() / rc for shell, rc in RC_FILES.items()}
    places |= {"config.jsonc": paths.config_file(), "setup.json": paths.data_folder() / "setup.json"}
    for name, file in places.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text((release / name).read_text().replace("/tmp/pair-fixture/set-up", str(Path.home())))
    hooks.write_files()
    for shell in RC_FILES:
        monkeypatch.setenv("SHELL", shell)
        assert doctor.check_shell_hook().status == "ok"

    assert pair("uninstall", "--yes")[0] == 0

    assert [name for name, file in places.items() if name.startswith("rc.") and os.path.lexists(file)] == []
    kept = config.load(paths.config_file()).config
    assert (kept.model, kept.level) == (None, "quiet")


def test_what_its_hooks_write_is_read(release):
    records = filter(None, map(Reader().read, (release / "spool").read_bytes().split(b"\n")))

    seen = [record.command if record.kind == "start" else record.exit for record in records if record.kind != "skip"]

    assert seen == [part for shell in RC_FILES for part in (f"sh -c 'exit 3' {shell}", 3)]


def test_its_replay_script_plays(release):
    code, chat = pair("replay", release / "day.jsonl")

    assert (code, "test_backoff still fails" in chat) == (0, True)
