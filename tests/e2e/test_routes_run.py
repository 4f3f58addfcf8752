"""`pair run`: the command must not be able to tell, and the daemon must be told."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from pair import limits, paths
from tests.support.shells import PROMPT, Shell
from tests.support.waiting import wait_for


def pair_run(*command, **options):
    return subprocess.run(["pair", "run", "--", *command], capture_output=True, **options)


@pytest.fixture
def listener():
    """A socket that takes connections and says nothing, as a frozen daemon's does."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(paths.socket_file()))
        listener.listen()
        yield listener


def test_pipes_input_and_exit_code_with_no_daemon(home):
    done = pair_run("sh", "-c", "cat; echo err >&2; exit 3", input=b"in\xff\n")
    assert (done.returncode, done.stdout, done.stderr) == (3, b"in\xff\n", b"err\n")
    assert list(home.iterdir()) == []


def test_a_command_that_cannot_start(tmp_path):
    (tmp_path / "plain").write_text("echo ran")
    missing, refused = pair_run("no-such-program"), pair_run("./plain", cwd=tmp_path)
    assert (missing.returncode, missing.stderr) == (127, b"pair: Cannot run 'no-such-program': command not found.\n")
    assert (refused.returncode, refused.stderr) == (126, b"pair: Cannot run './plain': Permission denied.\n")
    (tmp_path / "plain").chmod(0o700)
    assert pair_run("./plain", cwd=tmp_path).stdout == b"ran\n"


def test_signals_pass_both_ways():
    assert pair_run("sh", "-c", "kill -KILL $$").returncode == -signal.SIGKILL
    with subprocess.Popen(["pair", "run", "yes"], stdout=subprocess.PIPE) as endless:
        endless.stdout.readline()
        endless.stdout.close()
    assert endless.returncode == -signal.SIGPIPE
    script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
    with subprocess.Popen(["pair", "run", "sh", "-c", script], stdout=subprocess.PIPE) as trapping:
        trapping.stdout.readline()
        trapping.terminate()
    assert trapping.returncode == 9


def test_what_the_command_left_running_keeps_its_output(tmp_path):
    os.mkfifo(tmp_path / "go")
    command = ["pair", "run", "sh", "-c", "(cat go; echo late) &"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=tmp_path) as run:
        assert run.wait() == 0
        (tmp_path / "go").write_text("")
        assert run.stdout.read() == b"late\n"


def test_binary_output_fits_a_socket_message(listener, tmp_path):
    command = ["pair", "run", "--", "head", "-c", "20000000", "/dev/zero"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tmp_path), listener.accept()[0] as peer:
        lines = peer.makefile("rb")
        hello, started, line = json.loads(lines.readline()), json.loads(lines.readline()), lines.readline()
    assert (hello["client"], started["type"], started["cwd"]) == ("cli", "run_started", str(tmp_path))
    assert len(line) < limits.SOCKET_MESSAGE_BYTES
    run = json.loads(line)
    assert (run["command"], run["exit"], run["route"]) == ("head -c 20000000 /dev/zero", 0, "run")


def test_a_frozen_daemon_changes_nothing(listener):
    done = pair_run("sh", "-c", "seq 100000; exit 2")
    assert (done.returncode, done.stdout[-7:], done.stderr) == (2, b"100000\n", b"")


def test_keys_that_the_command_does_not_read_are_left_for_the_shell(tmp_path):
    os.mkfifo(tmp_path / "go")
    with Shell("bash", tmp_path, hooked=False) as shell:
        shell.line("pair run -- sh -c 'echo $((6 * 7)); cat go'")
        shell.wait("42")
        shell.line("echo $((1 + 1)) whole")
        shell.keys("-l", "echo $((1 + 2))")
        shell.wait("1 + 2")
        (tmp_path / "go").write_text("")
        shell.wait("2 whole")
        shell.line(" halves")
        shell.wait("3 halves")


def test_programs_that_use_the_terminal_of_their_output(tmp_path):
    (tmp_path / "full.py").write_text(
        "import curses, os, tty\n"
        "def ask(screen): screen.addstr('curses asks'); return screen.getkey()\n"
        "print('got', curses.wrapper(ask))\n"
        "terminal = os.open(os.ttyname(2), os.O_RDWR)\n"
        "before = tty.tcgetattr(terminal); tty.setcbreak(terminal); print('pager asks')\n"
        "print('got', os.read(terminal, 1).decode()); tty.tcsetattr(terminal, tty.TCSANOW, before)\n"
    )
    with Shell("bash", tmp_path, hooked=False) as shell:
        shell.line(f"pair run -- {sys.executable} full.py; stty -a | grep -o '.icanon'")
        for asks, key in (("curses asks", "x"), ("pager asks", "q")):
            shell.wait(asks)
            shell.keys(key)
            shell.wait(f"got {key}")
        shell.wait("\n icanon")


def test_the_command_keeps_its_terminal(tmp_path):
    (tmp_path / "asks.py").write_text(
        "import os, signal\n"
        "signal.signal(signal.SIGWINCH, lambda *_: os.write(1, b'now %d\\n' % os.get_terminal_size().columns))\n"
        "print('terminal', all(map(os.isatty, (0, 1, 2))), os.get_terminal_size().columns)\n"
        "while True: print('got', input().upper())\n"
    )
    with Shell("bash", tmp_path, hooked=False) as shell:
        shell.line(f"pair run -- {sys.executable} asks.py")
        shell.wait("terminal True 100")
        shell.line("one")
        shell.wait("got ONE")
        shell("resize-window", "-x", "90")
        shell.wait("now 90")
        shell.keys("C-z")
        shell.wait("Stopped")
        shell.line("fg")
        shell.line("two")
        shell.wait("got TWO")
        shell.keys("C-c")
        wait_for(lambda: shell.screen().rstrip().endswith(PROMPT), shell.screen)
        shell.enter("echo code $?; stty -a | grep -o '.icanon'")
        assert "code 130\n icanon" in shell.screen()
        shell.enter("echo piped | pair run -- sh -c 'cat; test -t 1 && echo colours'")
        assert "\npiped\ncolours\n" in shell.screen()
