"""What it costs to be seen: each shell's hook per command, `pair run` per start, and an agent's hook per call."""

import json
import os
import pty
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from pair import paths
from pair.daemon import client
from pair.shells import hooks

COMMANDS = 15
ROUNDS = 31
STARTS = 31
ARGUMENTS = {"bash": ["--norc", "--noediting", "-i"], "zsh": ["-f", "+Z", "-i"], "fish": ["--no-config", "-i"]}
# At the usual size. Every case is measured at ten times these too.
HISTORY_LINES = 1000
COMMAND_CHARS = 30
OUTPUT_LINES = 100
SCALES = (1, 10)


@dataclass(frozen=True)
class Case:
    shell: str
    note: str = ""
    setting: str = "true"
    repeats: bool = False


PLAIN = [Case(shell) for shell in hooks.SHELLS]
SETTINGS = [
    Case("bash", "with a PROMPT_COMMAND", "PROMPT_COMMAND=:"),
    Case("bash", "a repeat under ignoreboth", "HISTCONTROL=ignoreboth", repeats=True),
    Case("bash", "under erasedups", "HISTCONTROL=erasedups"),
    Case("bash", "under ignoreboth:erasedups", "HISTCONTROL=ignoreboth:erasedups"),
    Case("bash", "in Neovim's terminal", "NVIM=socket PAIR_TERMINAL=nvim"),
    Case("zsh", "in Neovim's terminal", "NVIM=socket PAIR_TERMINAL=nvim"),
    Case("fish", "in Neovim's terminal", "set NVIM socket; set PAIR_TERMINAL nvim"),
]


class Shell:
    """An interactive shell on a pseudo-terminal, in which commands are typed one after another."""

    def __init__(self, name: str, *first_lines: str) -> None:
        self._pid, self._terminal = pty.fork()
        if self._pid == 0:
            os.execvpe(name, [name, *ARGUMENTS[name]], os.environ | {"TERM": "dumb"})
        # Split in two, so that the echo of this line is not taken for the prompt.
        fish = "function fish_prompt; echo -n READY''@; end; set fish_autosuggestion_enabled 0"
        for line in (fish if name == "fish" else "PS1=READY''@", *first_lines):
            self.enter(line)

    def enter(self, line: str) -> None:
        os.write(self._terminal, f"{line}\n".encode())
        printed = b""
        while b"READY@" not in printed.partition(b"\n")[2]:
            printed += os.read(self._terminal, 65536)

    def seconds_each(self, lines: list[str]) -> float:
        """The median, which leaves out the moments when something else had the processor."""
        times = []
        for line in lines:
            began = time.perf_counter()
            self.enter(line)
            times.append(time.perf_counter() - began)
        return statistics.median(times)

    def close(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        os.close(self._terminal)


def command(number: int, scale: int) -> str:
    return f"true {number} {'tests/test_ws.py ' * COMMAND_CHARS * scale}"[: COMMAND_CHARS * scale].rstrip()


def load_history(shell: str, scale: int) -> str:
    """The line that gives a shell its past. fish's hook, like zsh's, is handed each command and never reads that."""
    file = Path("history")
    file.write_text("".join(f"make target-{number}\n" for number in range(HISTORY_LINES * scale)))
    size = f"HISTSIZE={HISTORY_LINES * scale}"
    return {"bash": f"{size}; history -r {file}", "zsh": f"{size}; fc -R {file}"}.get(shell, "true")


def hook_cost(case: Case, scale: int) -> tuple[float, float]:
    """The seconds that the hook adds to a builtin, and their ratio to those that starting `true` adds.

    Each round takes both, one right after the other, so that a change in the machine's speed reaches both sides.
    """
    before = (load_history(case.shell, scale), case.setting)
    plain, hooked = Shell(case.shell, *before), Shell(case.shell, *before, hooks.rc_line(case.shell))
    lines = [command(0 if case.repeats else number, scale) for number in range(COMMANDS)]
    # With one argument, GNU's `true` would load the locale, and flatter the hook.
    program, builtin = [shutil.which("true") or "true"] * COMMANDS, ["true"] * COMMANDS
    costs, ratios = [], []
    for _ in range(ROUNDS):
        costs.append(hooked.seconds_each(lines) - plain.seconds_each(lines))
        ratios.append(costs[-1] / (plain.seconds_each(program) - plain.seconds_each(builtin)))
    plain.close()
    hooked.close()
    return statistics.median(costs), statistics.median(ratios)


def report_hook(case: Case, state: str) -> None:
    figures = [f"{ratio:.2f} ({cost * 1e6:3.0f} µs)" for cost, ratio in (hook_cost(case, scale) for scale in SCALES)]
    print(f"  {case.shell:4}  daemon {state:6}  {'  '.join(figures)}  {case.note}".rstrip(), flush=True)


def report_hooks(case: Case) -> None:
    # A new daemon for each shell, so that the frozen one's lease has not run out.
    pid = client.start()["pid"]
    for running in (case, *(other for other in SETTINGS if other.shell == case.shell)):
        report_hook(running, "up")
    os.kill(pid, signal.SIGSTOP)
    report_hook(case, "frozen")
    # Nobody has emptied the spool, which shows that what was timed was a hook at work.
    ends = (paths.data_folder() / "spool/commands").read_bytes().count(b"\x1dend")
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    if ends < len(SCALES) * ROUNDS * COMMANDS:
        print(f"  The hook recorded only {ends} of the commands in that line, so its figures do not count.")
    report_hook(case, "killed")


def report_starts(state: str) -> None:
    def once(arguments: list[str]) -> float:
        began = time.perf_counter()
        subprocess.run(arguments, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    pair = str(Path(sys.executable).with_name("pair"))
    commands = {"pair --help": [pair, "--help"], "pair run -- true": [pair, "run", "--", "true"]}
    for lines in (OUTPUT_LINES * scale for scale in SCALES):
        commands[f"pair run, {lines:,} lines of output"] = [pair, "run", "--", "seq", "-f", "%079g", str(lines)]
    rounds = [[once(each) for each in ([sys.executable, "-c", "pass"], *commands.values())] for _ in range(STARTS)]
    for column, name in enumerate(commands, 1):
        ratio = statistics.median(times[column] / times[0] for times in rounds)
        seconds = statistics.median(times[column] for times in rounds)
        print(f"  daemon {state:6}  {ratio:.1f} ({seconds * 1e3:3.0f} ms)  {name}", flush=True)


def report_agent_hook(state: str) -> None:
    """Claude Code's payloads around a red run, in a project that the daemon has, if there is one."""
    call = {
        "cwd": str(Path("shop").absolute()),
        "session_id": "1",
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
    }
    payloads = {"before a command": {**call, "hook_event_name": "PreToolUse"}}
    edit = {"tool_name": "Write", "tool_input": {"file_path": "ws.py"}}
    payloads["before an edit"] = {**payloads["before a command"], **edit}
    for lines in (OUTPUT_LINES * scale for scale in SCALES):
        error = "Exit code 1\n" + f"{'x' * 79}\n" * lines
        payloads[f"after {lines:,} lines of output"] = {**call, "hook_event_name": "PostToolUseFailure", "error": error}
    Path("shop").mkdir(exist_ok=True)

    def once(arguments: list[str], payload: object) -> float:
        # An agent's model takes far longer between two calls, so the daemon is not still busy with the last.
        time.sleep(0.05)
        began = time.perf_counter()
        subprocess.run(arguments, input=json.dumps(payload).encode(), check=True)
        return time.perf_counter() - began

    hook = [str(Path(sys.executable).with_name("pair")), "agent-hook", "claude"]
    for name, payload in payloads.items():
        rounds = [(once([sys.executable, "-c", "pass"], payload), once(hook, payload)) for _ in range(STARTS)]
        ratio = statistics.median(hooked / bare for bare, hooked in rounds)
        seconds = statistics.median(hooked for _, hooked in rounds)
        print(f"  daemon {state:6}  {ratio:.1f} ({seconds * 1e3:3.0f} ms)  {name}", flush=True)


def report_agent_hooks() -> None:
    print("An agent's hook ÷ python -c pass (target 5):")
    pid = client.start()["pid"]
    report_agent_hook("up")
    os.kill(pid, signal.SIGSTOP)
    report_agent_hook("frozen")
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    report_agent_hook("killed")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="pair-bench-") as scratch:
        for name in ("TMUX", "TMUX_PANE", "NVIM", "PYTHONDONTWRITEBYTECODE"):
            os.environ.pop(name, None)
        # An installed Pair has its bytecode, which a checkout may lack.
        os.environ.update(HOME=scratch, PAIR_HOME=f"{scratch}/pair", PYTHONPYCACHEPREFIX=f"{scratch}/bytecode")
        os.chdir(scratch)
        try:
            print(
                f"The hook per command ÷ starting /bin/true (target 0.25), with {HISTORY_LINES:,} lines of history and "
                f"commands of {COMMAND_CHARS} characters, then with ten times both:"
            )
            for case in PLAIN:
                if shutil.which(case.shell):
                    report_hooks(case)
            print("A start ÷ python -c pass (target 6):")
            report_starts("killed")
            client.start()
            report_starts("up")
            report_agent_hooks()
        finally:
            client.stop()


if __name__ == "__main__":
    main()
