"""`pair open` in a real terminal."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.tmux import Tmux
from tests.support.waiting import wait_for

pytestmark = pytest.mark.neovim

PAIR = str(Path(sys.executable).with_name("pair"))
# What lazy.nvim does to Neovim's own loading.
LAZY = """
vim.go.packpath = vim.env.VIMRUNTIME
vim.opt.rtp = { vim.fn.stdpath("config"), vim.env.VIMRUNTIME }
vim.go.loadplugins = false
vim.g.mine = "my config"
"""


@contextlib.contextmanager
def opened(cwd, *args, prefix="env -u TMUX", columns=140):
    command = f"{prefix} {shlex.join([PAIR, 'open', *map(str, args)])}; echo left with $?; read -r _"
    with Tmux(shlex.join(["sh", "-c", command]), cwd, columns=columns) as tmux:
        yield tmux


def wait_for_chat(tmux, pane=":"):
    """Its header, with the project that the daemon gave it."""
    wait_for(lambda: re.search(r"hookd +normal", tmux.screen(pane)), lambda: tmux.screen(pane))


def evaluate(tmux, tmp_path, expression):
    answer = tmp_path / "answer"
    answer.unlink(missing_ok=True)
    tmux.line(f":call writefile([{expression}], '{answer}')")
    return wait_for(lambda: answer.exists() and answer.read_text(), tmux.screen).strip()


def test_the_chat_is_a_split_that_is_easy_to_enter_leave_and_quit(repo, tmp_path):
    init = Path.home() / ".config/nvim/init.lua"
    init.parent.mkdir(parents=True)
    init.write_text(LAZY)
    tools = os.pathsep.join(str(Path(shutil.which(name)).parent) for name in ("nvim", "git", "sh"))

    with opened(tmp_path, repo, prefix=f"env -u TMUX PATH={shlex.quote(tools)}") as tmux:
        wait_for_chat(tmux)
        assert evaluate(tmux, tmp_path, "g:mine, exists(':Pair'), argc(), getcwd(), winlayout()[0]").split("\n") == [
            *("my config", "2", "0", str(repo), "row")
        ]
        assert evaluate(tmux, tmp_path, "$PAIR_CMD, resolve(exepath('pair'))").split("\n") == [PAIR, PAIR]
        assert evaluate(tmux, tmp_path, "getbufvar(winbufnr(2), 'pair_chat') . buflisted(winbufnr(2))") == "v:true0"

        tmux.keys("C-w", "l")
        tmux.wait("-- TERMINAL --")
        tmux.keys("-l", "a draft")
        tmux.wait("a draft")
        tmux.keys("C-w", "h")
        for _ in range(2):
            tmux.line(":copen")
            assert evaluate(tmux, tmp_path, "&buftype, winwidth(0), winheight(0)").split() == ["quickfix", "140", "10"]
            tmux.line(":cclose | 1wincmd w")
        tmux.line(":set nohidden | edit ws.py")
        tmux.keys("x")
        tmux.line(":q")
        tmux.wait("E37")
        tmux.keys("Escape")
        wait_for(lambda: evaluate(tmux, tmp_path, "winnr('$')") == "2", tmux.screen)
        tmux.wait("a draft")

        tmux.line(":wqa")
        tmux.wait("left with 0")
    assert (repo / "ws.py").read_text().startswith("IMEOUT")


def test_in_a_narrow_terminal_the_chat_is_below_and_never_the_last_window(repo, tmp_path):
    (repo / "-x $(y)|z.py").write_text("ODD = 1\n")

    with opened(tmp_path, repo / "-x $(y)|z.py", columns=80) as tmux:
        wait_for_chat(tmux)
        assert evaluate(tmux, tmp_path, "getline(1), winlayout()[0]") == "ODD = 1\ncol"
        tmux.line(":edit ws.py | bdelete")
        wait_for(lambda: evaluate(tmux, tmp_path, "winnr('$') . getline(1)") == "2ODD = 1", tmux.screen)
        tmux.line(":Pair help")
        tmux.wait(":Pair panel, then")
        tmux.line(":q")
        tmux.wait("left with 0")


def test_in_tmux_the_chat_is_a_pane_of_this_pair_home_that_goes_with_neovim(repo, tmp_path, home, monkeypatch):
    folder = repo / "it's #(a) $dir;"
    folder.mkdir()
    with monkeypatch.context() as patch, contextlib.ExitStack() as stack:
        patch.setenv("PAIR_HOME", str(tmp_path / "of-the-server"))
        tmux = stack.enter_context(opened(repo, folder, prefix=f"env PAIR_HOME={home}"))
        wait_for(lambda: len(tmux("list-panes").splitlines()) == 2, tmux.screen)
        wait_for_chat(tmux, pane=":.1")
        assert evaluate(tmux, tmp_path, "winnr('$')") == "1"
        assert not (tmp_path / "of-the-server").exists()

        os.kill(int(evaluate(tmux, tmp_path, "getpid()")), signal.SIGKILL)
        wait_for(lambda: len(tmux("list-panes").splitlines()) == 1, tmux.screen)


@pytest.mark.parametrize(
    ("version", "path", "reason"),
    [
        (None, ".", "no `nvim` on PATH"),
        ("NVIM v0.9.5", ".", "is 0.9.5"),
        ("VIM - Vi IMproved 9.0", ".", "does not say which"),
        ("NVIM v0.12.0-dev-1+gabc", "no/such/file", "There is no folder"),
        ("NVIM v1.0.0", "/", "is no project"),
        ("NVIM v0.10.0", ".", "needs a terminal"),
    ],
)
def test_what_cannot_be_opened_gets_one_line(tmp_path, version, path, reason):
    if version:
        (tmp_path / "nvim").write_text(f"#!/bin/sh\necho '{version}'\n")
        (tmp_path / "nvim").chmod(0o755)

    environment = {**os.environ, "PATH": str(tmp_path)}
    ran = subprocess.run([PAIR, "open", path], cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert (ran.returncode, len(ran.stderr.splitlines())) == (1, 1)
    assert reason in ran.stderr
