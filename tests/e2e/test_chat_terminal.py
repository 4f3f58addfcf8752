"""The real pane in tmux, for what only a terminal shows. The daemon's side is scripted."""

import os
import re
import signal

import psutil
import pytest

from tests.support.tmux import Tmux
from tests.support.waiting import wait_for
from tests.ui.chat.scripted_daemon import ScriptedDaemon, said

THEN_REPORT = """sh -c 'was=$(stty -g); pair chat; code=$?; [ "$was" = "$(stty -g)" ] && echo "restored $code"; cat'"""
COLOUR = re.compile(r"\x1b\[(?:[0-9]+;)*[39][0-8][;m]")


@pytest.fixture
def daemon(monkeypatch):
    for display in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(display, raising=False)
    with ScriptedDaemon() as daemon:
        yield daemon


def pane_process(tmux):
    return psutil.Process(int(tmux("display", "-p", "#{pane_pid}")))


@pytest.mark.parametrize("ending", ["ctrl c", "hang-up", "refusal"])
def test_the_terminal_is_given_back(daemon, tmp_path, ending):
    with Tmux(THEN_REPORT, tmp_path) as tmux:
        chat = daemon.chat().greet(said("Hello."))
        tmux.wait("Hello.")
        assert tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}") == "11\n"
        if ending == "ctrl c":
            tmux.keys("C-c")
        elif ending == "hang-up":
            os.kill(pane_process(tmux).children()[0].pid, signal.SIGHUP)
        else:
            chat.send({"type": "error", "code": "protocol", "text": "Too old."})
        screen = tmux.wait("restored")
        assert screen.strip() == ("pair: Too old.\nrestored 1" if ending == "refusal" else "restored 0")
        assert tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}") == "001\n"


def test_the_pane_leaves_quietly_with_its_terminal(daemon, tmp_path):
    with Tmux("exec pair chat 2>errors", tmp_path) as tmux:
        chat = daemon.chat().greet(said("Hello."))
        tmux.wait("Hello.")
        process = pane_process(tmux)
    assert chat.read() is None
    wait_for(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)
    assert (tmp_path / "errors").read_text() == ""


@pytest.mark.parametrize("no_color", ["", "1"])
def test_wheel_resize_and_colour(daemon, tmp_path, no_color):
    with Tmux(f"NO_COLOR={no_color} pair chat", tmp_path, columns=80, rows=16) as tmux:
        daemon.chat().greet(*(said(f"remark {number}.", "remark") for number in range(30)), said("語" * 30))
        tmux.wait("語" * 30)
        assert bool(COLOUR.search(tmux("capture-pane", "-p", "-e"))) != bool(no_color)
        tmux("resize-window", "-x", "40")
        tmux.wait(f"    {'語' * 17}\n    {'語' * 13}\n")
        tmux.keys("-l", "\x1b[<64;5;5M" * 40)
        assert "more" in tmux.wait("I follow your edits")


def test_only_the_first_chat_ever_introduces_pair(daemon, tmp_path):
    shown = []
    for _ in range(2):
        with Tmux("exec pair chat", tmp_path) as tmux:
            daemon.chat().greet(said("Hello."))
            shown.append("Try it" in tmux.wait("Hello."))
    assert shown == [True, False]


def test_a_copy_reaches_the_clipboard(daemon, tmp_path, monkeypatch):
    # It stands before any real clipboard program, so the test leaves the user's clipboard alone.
    (tmp_path / "pbcopy").write_text("#!/bin/sh\ncat >copying && mv copying copied\n")
    (tmp_path / "pbcopy").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with Tmux("pair chat", tmp_path) as tmux:
        tmux("set", "-s", "set-clipboard", "on")
        daemon.chat().greet(said("Copy 語."))
        tmux.wait("Copy 語.")
        tmux.keys("Tab", "y")
        tmux.wait("Copied.")
        assert tmux("show-buffer") == "Copy 語."
        wait_for((tmp_path / "copied").exists)
        assert (tmp_path / "copied").read_text() == "Copy 語."


@pytest.mark.neovim
def test_the_pane_works_in_neovims_terminal(daemon, tmp_path):
    with Tmux("nvim --clean -c 'terminal pair chat' -c startinsert", tmp_path, columns=50, rows=20) as tmux:
        chat = daemon.chat().greet(said("Hello."))
        tmux.wait("Hello.")
        tmux("set-buffer", "one\ntwo")
        tmux("paste-buffer", "-p")
        tmux.wait("  › one\n    two\n")
        tmux.keys("Enter")
        assert next(sent for sent in iter(chat.read, None) if sent["type"] == "line")["text"] == "one\ntwo"
