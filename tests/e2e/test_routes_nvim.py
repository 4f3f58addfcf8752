"""The commands that run inside a real Neovim, as the messages that the plugin hands to its link."""

import contextlib
import json
import os
import shlex
import shutil
from pathlib import Path

import pynvim
import pytest

from pair import paths
from pair.shells import hooks, inject
from tests.support.shells import PROMPT, open_spool, write_rc  # noqa: F401
from tests.support.tmux import Tmux
from tests.support.waiting import wait_for

pytestmark = pytest.mark.neovim

INIT = """
vim.opt.runtimepath:prepend(%r)
vim.o.more, vim.o.cmdheight, vim.o.swapfile = false, 12, false
local function send(message) vim.fn.writefile({ vim.json.encode(message) }, vim.env.HOME .. "/sent", "aS") end
package.loaded["pair.link"] = { send = send }
vim.g.loaded_pair = true
require("pair.runs").attach()
"""
# What a recording of somebody's terminal holds.
RECORDED = "\x1b]133;D;0\a\x1b]133;A\a\x1b]133;C;cmdline_url=sh test.sh;cwd_url=/\a1 failed\n\x1b]133;D;1\a"


class Editor(Tmux):
    def __init__(self, cwd, shell="bash", variables=()):
        init, socket = Path.home() / "init.lua", Path.home() / "nvim.sock"
        self._sent = Path.home() / "sent"
        self._sent.touch()
        init.write_text(INIT % str(paths.nvim_folder()))
        variables = {"PATH": os.environ["PATH"], "SHELL": shutil.which(shell), **dict(variables)}
        launch = Path.home() / "launch"
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
        launch.write_text(f"{exports}exec nvim -u {init} -i NONE --noplugin --listen {socket}")
        super().__init__(f"sh {launch}", cwd, rows=40)

        def attach():
            # The socket has its name a moment before it listens.
            with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
                return pynvim.attach("socket", path=str(socket))

        self.nvim = wait_for(attach, self.screen)
        wait_for(lambda: self.nvim.vvars["vim_did_enter"])

    def __exit__(self, *_):
        self.nvim.close()
        super().__exit__()

    def sent(self, kind):
        """Read from a file, since Neovim answers no request at a hit-enter prompt."""
        lines = self._sent.read_text().split("\n")[:-1]
        return [message for message in map(json.loads, lines) if message["type"] == kind]

    def runs(self):
        runs = wait_for(lambda: self.sent("run"), self.screen)
        self._sent.write_text("")
        return runs

    def run(self, line):
        self.line(line)
        (run,) = self.runs()
        if run["route"] != "terminal":
            self.keys("Enter")
        return run["command"], run["exit"], run.get("output")

    def at_prompt(self):
        wait_for(lambda: "\n".join(self.nvim.current.buffer[:]).rstrip().endswith(PROMPT), self.screen)

    def open_shell(self, command=":terminal"):
        self.line(command)
        self.keys("i")
        self.at_prompt()


@pytest.mark.parametrize("name", hooks.SHELLS)
def test_a_terminal_under_pair_open_needs_no_set_up(name, spool, tmp_path, home, monkeypatch):
    monkeypatch.setenv("SHELL", shutil.which(name))
    write_rc(name, "alias mine='echo from my rc'", "PROMPT_COMMAND=:" if name == "bash" else "")
    (tmp_path / "sub dir").mkdir()
    (tmp_path / "log").write_text(RECORDED)
    with Editor(tmp_path, name, inject.environment()) as editor:
        editor.open_shell()
        assert editor.run("mine") == ("mine", 0, "from my rc\n")
        assert editor.run("cat log") == ("cat log", 0, "1 failed\n")
        assert editor.run("cd sub*; sh -c 'echo 100%; exit 3'") == ("cd sub*; sh -c 'echo 100%; exit 3'", 3, "100%\n")
        editor.line(" echo private")
        editor.wait("\nprivate")
        editor.at_prompt()
        editor.line("cat")
        assert wait_for(lambda: editor.sent("run_started")) == [
            {"type": "run_started", "command": "cat", "cwd": str(tmp_path / "sub dir")}
        ]
        editor.keys("C-c")
        (run,) = editor.runs()
        assert (run["command"], run["exit"], run["route"], run["shell"]) == ("cat", 130, "terminal", name)
        wide = "path/" * 50
        assert editor.run(f"echo {wide}")[2] == f"{wide}\n"
        rule = "=" * 100
        assert editor.run(f"echo '{rule}'; echo next")[2] == f"{rule}\nnext\n"
        assert editor.run("clear; echo fresh")[2] == "fresh\n"
        editor.nvim.command("setlocal scrollback=100")
        assert editor.run("seq 500")[2].endswith("\n499\n500\n")
        assert editor.run("seq 3")[2] == "1\n2\n3\n"
    assert (home / "spool/commands").read_bytes() == b""


@pytest.mark.parametrize("hooked", [True, False])
def test_a_private_fish_is_not_watched(hooked, spool, tmp_path):
    write_rc("fish")
    with Editor(tmp_path, "sh", inject.environment() if hooked else {}) as editor:
        editor.open_shell(":terminal fish --private")
        editor.line("math 6 x 7")
        editor.wait("42")
        editor.at_prompt()
        editor.nvim.command("new | terminal sleep 0.2")
        assert [run["command"] for run in editor.runs()] == ["sleep 0.2"]


def test_a_bash_started_by_name_under_pair_open(spool, tmp_path):
    write_rc("bash")
    with Editor(tmp_path, "sh", inject.environment()) as editor:
        editor.open_shell(":terminal bash")
        assert editor.run("echo one") == ("echo one", 0, "one\n")


def test_bash_marks_new_lines_and_repeats_but_none_that_its_history_leaves_out(spool, tmp_path, home):
    write_rc("bash", "HISTCONTROL=ignoreboth", hooks.rc_line("bash"))
    with Editor(tmp_path) as editor:
        editor.open_shell()
        for line in ("true", "cd . && echo a", "cd . && echo a", "false"):
            assert editor.run(line)[:2] == (line, int(line == "false"))
        assert not any(file.read_bytes() for file in (home / "spool").glob("line.*"))
        for line in (" false || echo hidden-$?", "unset HISTFILE; echo off-$?", "echo unkept-$?", "HISTFILE=~/kept"):
            editor.line(line)
        editor.line("echo last")
        wait_for(lambda: "echo last" in [run["command"] for run in editor.sent("run")], editor.screen)
        assert not [run for run in editor.sent("run") if "hidden" in run["command"] or "unkept" in run["command"]]


def test_marks_from_the_users_own_prompt(tmp_path):
    write_rc("bash", rf"PS1='\[\e]133;D;$?\a\e]133;A\a\]{PROMPT} \[\e]133;B\a\]'", r"PS0='\e]133;C\a'")
    with Editor(tmp_path) as editor:
        editor.open_shell()
        # Neovim 0.10 gives no row with a mark, so the plugin has to have seen the empty prompt.
        editor.nvim.exec_lua("vim.defer_fn(function() SEEN = true end, 150)")
        wait_for(lambda: editor.nvim.exec_lua("return SEEN"))
        assert editor.run("echo one; false") == ("echo one; false", 1, "one\n")
        assert editor.run("echo two") == ("echo two", 0, "two\n")


def test_a_terminal_for_one_command(tmp_path):
    with Editor(tmp_path) as editor:
        editor.nvim.exec_lua("vim.cmd.terminal('echo chat'); vim.b.pair_chat = true")
        editor.line(": terminal echo private")
        editor.wait("private\n")
        assert editor.run(":terminal echo one; exit 4") == ("echo one; exit 4", 4, "one\n")
        (tmp_path / "log").write_text(RECORDED)
        assert editor.run(":terminal cat log") == ("cat log", 0, "1 failed\n")
        editor.nvim.command("""enew | call termopen(["echo", "it's `id`"])""")
        assert [(shlex.split(run["command"]), run["shell"]) for run in editor.runs()] == [(["echo", "it's `id`"], "sh")]
        editor.nvim.command("terminal cat")
        wait_for(lambda: any(run["command"] == "cat" for run in editor.sent("run_started")))
        editor.nvim.command("bwipeout!")
        assert [(run["command"], run.get("exit")) for run in editor.runs()] == [("cat", None)]


def test_a_command_whose_terminal_is_closed_ends_with_no_exit_code(spool, tmp_path, monkeypatch):
    monkeypatch.setenv("SHELL", shutil.which("zsh"))
    write_rc("zsh")
    with Editor(tmp_path, "zsh", inject.environment()) as editor:
        editor.open_shell()
        editor.line("cat")
        wait_for(lambda: editor.sent("run_started"))
        editor.nvim.command("bwipeout!")
        assert [(run["command"], run.get("exit")) for run in editor.runs()] == [("cat", None)]


@pytest.mark.parametrize("shell", ["sh", *hooks.SHELLS])
def test_make_has_its_exit_code_and_leaves_the_options(shell, tmp_path):
    (tmp_path / "build").write_text('echo "a.c:1: $1"; echo worse >&2; exit 2')
    with Editor(tmp_path, shell) as editor:
        editor.nvim.options["makeprg"] = "sh build"
        before = editor.nvim.eval("[&shellpipe, &makeef]")
        assert editor.run(":make! bad") == ("sh build bad", 2, "a.c:1: bad\nworse\n")
        assert editor.nvim.eval("[&shellpipe, &makeef]") == before
        assert editor.nvim.funcs.getqflist()[0]["text"].strip() == "bad"
        assert editor.run(":silent lmake! local")[:2] == ("sh build local", 2)


def test_bang_but_no_filter(tmp_path):
    with Editor(tmp_path) as editor:
        editor.line(":edit notes.txt")
        for line in (":%!sort", ":read !echo read", ": silent !echo private"):
            editor.line(line)
        assert editor.run(":w | !cat %; exit 3") == ("cat notes.txt; exit 3", 3, "\nread\n")
        assert editor.run(":silent! !echo quiet") == ("echo quiet", 0, "quiet\n")
        command, _, output = editor.run(":!seq 100000")
        assert (command, output[-13:]) == ("seq 100000", "99999\n100000\n")
        assert len(output) < 200_000
        editor.line(":redir @a")
        assert editor.run(":!echo theirs") == ("echo theirs", 0, "theirs\n")
        editor.line(":redir END")
        editor.keys("Enter")
        wait_for(lambda: "theirs" in editor.nvim.funcs.getreg("a"))
