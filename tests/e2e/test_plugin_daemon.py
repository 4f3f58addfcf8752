"""The plugin with the real daemon."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from pair import paths
from pair.daemon import client
from tests.support.neovim import Neovim, nvim_command
from tests.support.waiting import wait_for

pytestmark = pytest.mark.neovim


def test_a_session_ends_in_the_panel_and_the_next_neovim_picks_up(home, repo):
    (home / "config.json").write_text('{"pickUpAfterMinutes": 0}')
    with Neovim(repo, "ws.py") as nvim:
        # All of this is typed before the daemon has started.
        nvim.type(":Pair start<CR>jA0<Esc>:w<CR>:Pair end<CR>")
        screen = nvim.wait("Tomorrow, first:")
        assert "ws.py" in screen.partition("✓")[2].splitlines()[0]
        assert "ws.py:2" in screen
        assert nvim.place() == ("ws.py", 2)
        nvim.type("q")
        assert "Tomorrow" not in nvim.screen()
    with Neovim(repo) as nvim:
        assert "RETRIES = 30\n▎ First: " in nvim.start().wait("First: ")
        assert nvim.place() == ("ws.py", 2)


def test_nothing_is_lost_or_doubled_by_a_frozen_daemon_that_then_dies_before_its_first_ack(repo):
    dies = (
        "import os; from pair.daemon import __main__, gateway; send = gateway.Gateway.send;"
        "gateway.Gateway.send = lambda *sent: os.kill(os.getpid(), 9) if sent[2]['type'] == 'ack' else send(*sent);"
        "__main__.main()"
    )
    with subprocess.Popen([sys.executable, "-c", dies]) as doomed, Neovim(repo, "ws.py") as nvim:
        try:
            wait_for(client.status)
            nvim.start()
            doomed.send_signal(signal.SIGSTOP)
            nvim.type("A0<Esc>:w<CR>:Pair goal survive a crash<CR>")
            assert nvim.lines()[0] == "TIMEOUT = 50"
            doomed.send_signal(signal.SIGCONT)
            assert doomed.wait(40) == -signal.SIGKILL
        finally:
            doomed.kill()
        wait_for(lambda: "survive a crash" in nvim.lua("return require('pair').status()"), nvim.link)
        nvim.type(":Pair end<CR>")
        nvim.wait("Tomorrow, first:")
    with closing(sqlite3.connect(paths.database_file())) as database:
        assert database.execute("SELECT edits FROM session ORDER BY id").fetchone() == (1,)


def test_a_command_to_a_frozen_daemon_is_delivered_after_both_have_gone(repo):
    with Neovim(repo, "ws.py") as nvim:
        nvim.start()
        frozen = client.status()["pid"]
        os.kill(frozen, signal.SIGSTOP)
        nvim.type(":Pair decide Keep the queue in SQLite<CR>")
    os.kill(frozen, signal.SIGKILL)

    def memory():
        return subprocess.run(["pair", "memory"], cwd=repo, capture_output=True, text=True, check=False).stdout

    wait_for(lambda: "Keep the queue in SQLite" in memory(), memory)


def test_work_in_a_neovim_that_quits_before_the_daemon_answers_gets_its_note(home, repo):
    (home / "config.json").write_text('{"pickUpAfterMinutes": 0}')

    def visit(note, *commands):
        flags = [f"+{command}" for command in ("Pair start", *commands, "quit!")]
        subprocess.run(nvim_command("--headless", *flags, "ws.py"), cwd=repo, check=True, capture_output=True)
        wait_for(lambda: note in last(), last)

    def last():
        return subprocess.run(["pair", "last"], cwd=repo, capture_output=True, text=True, check=False).stdout

    visit("✓ Changed ws.py, not saved yet.\nTomorrow, first: save and commit", "normal jA0", "Pair end")
    visit("raise the retries, in ws.py:2", "Pair first raise the retries")
    # A Neovim that had already gone has not used up the pick-up.
    with Neovim(repo) as nvim:
        nvim.start().wait("First: raise the retries")
        nvim.type("A0<Esc>:edit!<CR>:Pair end<CR>")
        nvim.wait("✓ Changed ws.py, but did not save the edits.")
