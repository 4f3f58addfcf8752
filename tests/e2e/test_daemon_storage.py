"""A database that fills up, is damaged or is moved while the daemon runs."""

import sqlite3
import subprocess
from contextlib import closing

import psutil
import pytest

from pair import paths
from pair.daemon import client, lock
from pair.errors import PairError
from pair.models import database
from pair.models import integrity as soundness
from tests.support.waiting import wait_for
from tests.support.wire import Wire


def rows(file, query):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute(query).fetchall()


def damage(file, table):
    [(page, size)] = rows(
        file, f"SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = '{table}'"
    )
    with file.open("r+b") as stream:
        stream.seek((page - 1) * size)
        stream.write(b"x" * size)


def test_with_no_room_nothing_is_called_saved_and_a_file_that_is_moved_keeps_all_that_was(repo, tmp_path):
    daemon, file = psutil.Process(client.start()["pid"]), paths.database_file()
    roomy, ws = daemon.rlimit(psutil.RLIMIT_FSIZE), str(repo / "ws.py")

    def retype(line):
        sent = editor.request("edit", file=ws, hunks=[{"first": 1, "removed": 1, "added": 1, "lines": [line]}])
        return [message["type"] for message in sent if message["type"] in ("ack", "error", "watch")]

    with Wire(repo) as editor, Wire(repo, "cli") as shell:
        editor.request("text", file=ws, lines=["one"])
        editor.command("decide before")
        daemon.rlimit(psutil.RLIMIT_FSIZE, (1, roomy[1]))
        assert editor.command("decide during").startswith(f"That was not saved. Cannot use {file}")
        assert retype("two") == ["error"]
        for _ in range(2):
            shell.request("run", command="make", exit=2)
        assert editor.command("decide during").count("in the shell is not being saved") == 1
        daemon.rlimit(psutil.RLIMIT_FSIZE, roomy)
        assert retype("three") == ["watch", "ack"]
        editor.command("decide after")
        moved = file.rename(tmp_path / "moved.sqlite")
        wait_for(lambda: lock.holder() is None)
    assert rows(moved, "SELECT text FROM entry WHERE kind = 'decision'") == [("before",), ("after",)]
    assert [log for log in file.parent.glob("*-wal") if log.stat().st_size] == []


def test_damage_is_named_and_the_daemon_stops_writing_for_good(repo, monkeypatch):
    file = paths.database_file()
    database.connect(file).close()
    client.start()
    with Wire(repo) as editor:
        damage(file, "entry")
        # Another program's write has the daemon read its pages anew.
        rows(file, "PRAGMA application_id = 1")
        assert f"{file} is damaged" in editor.command("decide anything")
        wait_for(lambda: lock.holder() is None)
    left = file.read_bytes()

    with pytest.raises(PairError, match=r"sessions\.sqlite is damaged.*Move it away"):
        client.start()
    export = subprocess.run(["pair", "memory", "export"], cwd=repo, capture_output=True, text=True)
    assert (export.returncode, export.stderr.count("\n"), "is damaged" in export.stderr) == (1, 1, True)
    # One too large to check at every start is checked after that.
    monkeypatch.setattr(soundness, "_ALWAYS_CHECKED_BYTES", 0)
    with pytest.raises(PairError, match="is damaged"):
        soundness.check(file)
    assert file.read_bytes() == left


def test_damage_that_nothing_has_met_yet_is_found():
    file = paths.database_file()
    database.connect(file).close()
    soundness.check(file)
    damage(file, "race")
    with pytest.raises(PairError, match="is damaged"):
        soundness.check(file)
