"""The daemon as a process: starting, dying, being replaced and leaving."""

import json
import os
import signal
import socket
import sqlite3
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from pair import __version__, paths
from pair.daemon import client, lock
from pair.errors import PairError
from pair.models import database
from tests.support.model_server import Scripted
from tests.support.partner import Partner
from tests.support.repos import git, make_repo
from tests.support.story import pytest_output
from tests.support.waiting import wait_for
from tests.support.wire import Wire, words

pytestmark = pytest.mark.cold_start


def rows(query):
    with closing(sqlite3.connect(paths.database_file())) as connection:
        return connection.execute(query).fetchall()


def kill():
    os.kill(lock.holder(), signal.SIGKILL)
    wait_for(lambda: lock.holder() is None)


def test_ten_clients_over_a_stale_socket_get_one_private_daemon_and_one_session(home, repo):
    home.chmod(0o755)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(paths.socket_file()))

    def join(_):
        client.start()
        return Wire(repo, "chat")

    with ThreadPoolExecutor(10) as pool:
        wires = list(pool.map(join, range(10)))

    assert {wire.last("welcome")["pid"] for wire in wires} == {lock.holder()}
    assert rows("SELECT state FROM session") == [("open",)]
    assert {words(wire.received) for wire in wires} == {"Goal, from the branch: reconnect after sleep"}
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in [home, *home.rglob("*")]}
    assert {"sessions.sqlite", "sessions.sqlite-wal", "daemon.sock", "daemon.log"} <= modes.keys()
    assert {name: oct(mode) for name, mode in modes.items() if mode not in (0o600, 0o700)} == {}
    assert git(repo, "status", "--porcelain", "--ignored") == ""
    for wire in wires:
        wire.close()


def test_killed_it_comes_back_with_all_that_was_acked_and_finishes_the_note(home, repo, monkeypatch):
    deep = home / ("too-long-for-a-socket-" * 6)
    deep.mkdir()
    monkeypatch.setenv("PAIR_HOME", str(deep))
    with Partner(Scripted("Never sent.", held=True), {"done": []}) as partner:
        paths.config_file().write_text(json.dumps(partner.settings()))
        try:
            client.start()
            with Wire(repo, "chat") as chat:
                chat.command("goal survive a kill")
                chat.request("run", command="pytest", exit=1, output=pytest_output(["test_backoff"], place="ws.py:2"))
                chat.send("line", text="/end", id=99)
                seen = [sent["id"] for sent in chat.until("ack", id=99) if sent["type"] == "message"]
                wait_for(lambda: partner.debriefs)
                kill()
            client.start()
            with Wire(repo, "chat", resume={"first": 1, "last": seen[-1]}) as chat:
                said = words(chat.received).splitlines()
        finally:
            client.stop()

    assert "end: " in said[0]
    assert said[2:] == ["○ open: test_backoff still fails.", "Tomorrow, first: fix test_backoff, in ws.py:2."]
    assert rows("SELECT session.state, text FROM session JOIN goal ON session_id = session.id") == [
        ("noted", "survive a kill")
    ]
    assert not paths.socket_file().exists()


def test_an_older_daemon_is_replaced_once_and_a_newer_one_is_used(monkeypatch):
    older = "import pair; pair.__version__ = '0.0.0'; from pair.daemon.__main__ import main; main()"
    with subprocess.Popen([sys.executable, "-c", older]) as old:
        try:
            seen_before = wait_for(client.status)
            new = client.start()
        finally:
            old.terminate()
    assert (seen_before["version"], new["version"]) == ("0.0.0", __version__)

    # A second client had also seen the old one, and acts only now.
    answers, status = [seen_before], client.status
    monkeypatch.setattr(client, "status", lambda: answers.pop() if answers else status())
    assert client.start()["pid"] == new["pid"]
    monkeypatch.setattr(client, "__version__", "0.0.0")
    assert client.start()["pid"] == new["pid"]


def test_the_newer_daemon_wins_against_an_older_client_that_keeps_starting_its_own():
    older = "import pair; pair.__version__ = '0.0.0'; from pair.daemon.__main__ import main; main()"
    with ThreadPoolExecutor(1) as pool:
        upgraded = threading.Event()

        def keep_starting():
            while not upgraded.is_set():
                subprocess.run([sys.executable, "-c", older], check=False)

        starting = pool.submit(keep_starting)
        try:
            wait_for(client.status)
            assert client.start()["version"] == __version__
        finally:
            upgraded.set()
            wait_for(lambda: not client.stop() and starting.done())


def test_it_stays_for_a_client_and_leaves_by_itself_when_it_has_none():
    impatient = (
        "import asyncio; from pair.daemon import lock, server; lock.acquire();"
        "asyncio.run(server.run(lambda: print(flush=True), linger_seconds=1))"
    )
    with subprocess.Popen([sys.executable, "-c", impatient], stdout=subprocess.PIPE) as daemon:
        daemon.stdout.readline()
        with Wire("/", "cli") as wire:
            with pytest.raises(subprocess.TimeoutExpired):
                daemon.wait(1.5)
            assert wire.last("welcome")["pid"] == daemon.pid
        assert daemon.wait(60) == 0
    assert (paths.socket_file().exists(), client.status()) == (False, None)


def test_it_leaves_when_the_same_version_is_installed_again(tmp_path):
    (package := tmp_path / "__init__.py").touch()
    moved = f"import pair; from pair.daemon.__main__ import main; pair.__file__ = '{package}'; main()"
    with subprocess.Popen([sys.executable, "-c", moved]) as daemon:
        try:
            wait_for(client.status)
            (tmp_path / "new").touch()
            (tmp_path / "new").replace(package)
            assert daemon.wait(60) == 0
        finally:
            daemon.terminate()


def test_a_database_that_is_locked_at_the_start_is_named():
    with closing(database.connect(paths.database_file())) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(PairError, match=r"sessions\.sqlite is locked"):
            client.start()


def test_one_that_a_commit_messages_neovim_started_reads_other_repositories_truly(repo, tmp_path):
    other = make_repo(tmp_path / "other", {"a.py": ""}, branch="feat/something-else")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_DIR", str(other / ".git"))
        patch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
        client.start()

    with Wire(repo) as editor:
        assert editor.command("goal") == "Goal, from the branch: reconnect after sleep"
        editor.request("run", command="ls", exit=0)
        assert "commit" not in editor.command("end")


def test_the_newest_save_wins_and_no_run_outlives_the_daemon(repo, tmp_path):
    started = tmp_path / "started"
    paths.config_file().write_text(json.dumps({"testOnSave": {str(repo): f"sleep 600 & echo $! >> {started}; wait"}}))
    started.touch()
    client.start()

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    with Wire(repo) as editor:

        def save():
            before = len(started.read_text().split())
            editor.request("save", file=str(repo / "ws.py"))
            return psutil.Process(int(wait_for(lambda: started.read_text().split()[before:])[0]))

        first, second = save(), save()
        wait_for(lambda: is_gone(first))
        assert not is_gone(second)
        client.stop()
    wait_for(lambda: is_gone(second))


def from_shell(line, cwd):
    return subprocess.run(line, shell=True, cwd=cwd, capture_output=True, text=True, check=False)


def test_beside_a_frozen_daemon_commands_work_or_say_so(repo):
    client.start()
    with Wire(repo) as wire:
        wire.edit(repo / "ws.py")
        wire.command("end")
    os.kill(lock.holder(), signal.SIGSTOP)
    try:
        with ThreadPoolExecutor(3) as pool:
            lines = ["pair last", "pair run -- echo ran", "echo why | pair"]
            last, run, chat = pool.map(lambda line: from_shell(line, repo), lines)
    finally:
        kill()
    assert "Tomorrow, first:" in last.stdout
    assert (run.returncode, run.stdout) == (0, "ran\n")
    assert (chat.returncode, chat.stderr.count("\n")) == (1, 1)
    assert "does not answer" in chat.stderr


def test_with_no_room_on_the_disk_the_file_is_named_and_a_command_still_runs(repo, monkeypatch):
    # The bytecode is shared with the tests that run beside this one.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    done = from_shell("ulimit -f 1; echo why | pair || pair run -- echo ran", repo)
    assert done.stdout == "ran\n"
    assert done.stderr.count("\n") == 1
    assert str(paths.database_file()) in done.stderr


def test_a_client_that_starts_later_does_not_pass_a_quit_neovims_last_messages(repo, monkeypatch):
    edit = {"type": "edit", "file": str(repo / "ws.py"), "hunks": [{"first": 1, "removed": 1, "added": 1}]}
    hello = {"type": "hello", "protocol": 1, "client": "nvim", "cwd": str(repo), "purpose": "quit"}
    looks, is_delivering, send_lines = [], lock.is_delivering, client.Connection.send_lines

    def send_late(connection, lines):
        wait_for(lambda: b"edit" not in lines or True in looks)
        send_lines(connection, lines)

    monkeypatch.setattr(lock, "is_delivering", lambda: looks.append(is_delivering()) or looks[-1])
    monkeypatch.setattr(client.Connection, "send_lines", send_late)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(client.deliver, client.encode(hello) + client.encode(edit))
        wait_for(is_delivering)
        client.start()
        with Wire(repo, "chat") as chat:
            assert "Changed ws.py" in chat.command("end")


ODD_DAEMON = """
import signal, time_machine
clock = time_machine.travel(1792486800).start()
signal.signal(signal.SIGUSR1, lambda *_: (clock.shift(8 * 3600), print(flush=True)))
from pair import events
from pair.daemon import __main__, features
features.FEATURES.routes.handlers.append((events.GoalGiven, lambda turn, event: 1 / 0))
__main__.main()
"""


def test_it_goes_on_after_a_handler_raises_and_sleep_in_an_odd_zone_adds_no_time(repo, monkeypatch):
    monkeypatch.setenv("TZ", "UTC+3")
    with subprocess.Popen([sys.executable, "-c", ODD_DAEMON], stdout=subprocess.PIPE) as daemon:
        try:
            wait_for(client.status)
            with Wire(repo) as editor:
                editor.edit(repo / "ws.py")
                assert editor.command("new one that raises").startswith("That was not saved: Pair hit a bug")
                assert rows("SELECT state FROM session") == [("active",)]
                daemon.send_signal(signal.SIGUSR1)
                daemon.stdout.readline()
                editor.command("end")
        finally:
            daemon.terminate()
    assert "ZeroDivisionError" in paths.log_file().read_text()
    lasted = "round(1440 * (julianday(ended_at) - julianday(active_at)))"
    assert rows(f"SELECT state, {lasted}, active_seconds BETWEEN 300 AND 420 FROM session") == [("noted", 45, 1)]
