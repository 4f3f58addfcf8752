"""What it costs to be seen: each shell's hook per command, and `pair run` per start."""

import os
import pty
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pair.daemon import client
from pair.workspace.shells import hooks

COMMANDS = 40
ROUNDS = 10
STARTS = 25
ARGUMENTS = {"bash": ["--norc", "--noediting", "-i"], "zsh": ["-f", "+Z", "-i"], "fish": ["--no-config", "-i"]}


class Shell:
    """An interactive shell on a pseudo-terminal, in which commands are typed one after another."""

    def __init__(self, name: str, first_line: str) -> None:
        self._pid, self._terminal = pty.fork()
        if self._pid == 0:
            os.execvpe(name, [name, *ARGUMENTS[name]], os.environ | {"TERM": "dumb"})
        # Split in two, so that the echo of this line is not taken for the prompt.
        fish = "function fish_prompt; echo -n READY''@; end; set fish_autosuggestion_enabled 0"
        self.enter(fish if name == "fish" else "PS1=READY''@")
        self.enter(first_line)

    def enter(self, line: str) -> None:
        os.write(self._terminal, f"{line}\n".encode())
        printed = b""
        while b"READY@" not in printed.partition(b"\n")[2]:
            printed += os.read(self._terminal, 65536)

    def seconds_each(self, command: str) -> float:
        """The median, which leaves out the moments when something else had the processor. `{}` becomes a number."""
        times = []
        for number in range(COMMANDS):
            began = time.perf_counter()
            self.enter(command.format(number))
            times.append(time.perf_counter() - began)
        return statistics.median(times)

    def close(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        os.close(self._terminal)


def hook_cost(name: str, setting: str, command: str) -> tuple[float, float]:
    """The seconds that the hook adds to the builtin `command`, and those that starting `true` adds."""
    plain, hooked = Shell(name, setting), Shell(name, f"{setting}; {hooks.rc_line(name)}")
    # With one argument, GNU's `true` would load the locale, and flatter the hook.
    program = shutil.which("true") or "true"
    rounds = [
        (plain.seconds_each(command), hooked.seconds_each(command), plain.seconds_each(program)) for _ in range(ROUNDS)
    ]
    plain.close()
    hooked.close()
    builtin, with_hook, started = (min(column) for column in zip(*rounds, strict=True))
    return with_hook - builtin, started - builtin


def start_seconds(commands: list[list[str]]) -> list[float]:
    def once(command: list[str]) -> float:
        began = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    rounds = [[once(command) for command in commands] for _ in range(STARTS)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def report_starts(state: str) -> None:
    pair = str(Path(sys.executable).with_name("pair"))
    bare, run, help_ = start_seconds([[sys.executable, "-c", "pass"], [pair, "run", "--", "true"], [pair, "--help"]])
    print(
        f"daemon {state:6}  pair run -- true {run / bare:.1f}, pair --help {help_ / bare:.1f} "
        f"× python -c pass ({bare * 1e3:.0f} ms; target 6)"
    )


def report_hook(name: str, state: str, setting: str = "true", command: str = "true {}", note: str = "") -> None:
    hook, start = hook_cost(name, setting, command)
    figures = f"{hook * 1e6:4.0f} µs = {hook / start:.2f} × /bin/true (target 0.25)"
    print(f"daemon {state:6}  {name:4} {figures}  {note}".rstrip(), flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="pair-bench-") as scratch:
        for name in ("TMUX", "TMUX_PANE", "NVIM", "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(name, None)
        # An installed Pair has its bytecode, which a checkout may lack.
        os.environ.update(HOME=scratch, PAIR_HOME=f"{scratch}/pair", PYTHONPYCACHEPREFIX=f"{scratch}/bytecode")
        os.chdir(scratch)
        try:
            for name in filter(shutil.which, hooks.SHELLS):
                # A new daemon for each shell, so that the frozen one's lease has not run out.
                pid = client.start()["pid"]
                report_hook(name, "up")
                if name == "bash":
                    report_hook(name, "up", "HISTCONTROL=ignoreboth", "true", "a repeat under ignoreboth")
                    report_hook(name, "up", "HISTCONTROL=erasedups", note="under erasedups")
                os.kill(pid, signal.SIGSTOP)
                report_hook(name, "frozen")
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
                report_hook(name, "gone")
            report_starts("gone")
            client.start()
            report_starts("up")
        finally:
            client.stop()


if __name__ == "__main__":
    main()
