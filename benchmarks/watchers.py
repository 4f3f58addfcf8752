"""How soon real watchers turn the statusline red and green, and what a day of a dev server's output costs.

    python benchmarks/watchers.py cycles FOLDER   # FOLDER has node_modules with vitest, jest and typescript
    python benchmarks/watchers.py flood

`cycles` also needs pytest-watcher's `ptw` on PATH. Each watcher runs under `pair run`, in `:terminal` and in a hooked
tmux pane. A file is broken and mended in turn. The time is from the cycle's summary on the screen to the statusline.
`flood` prints eight hours of 50 lines a second, which is ten times a busy dev server, in a minute, and then crashes.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from pair import paths
from pair.daemon import client
from pair.shells import inject

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.shells import PROMPT, Shell
from tests.support.waiting import wait_for

ROUTES = ("pair run", ":terminal", "tmux")
CYCLES = 4
FLOOD = """
import time
print("Listening on http://localhost:8000", flush=True)
for tenth in range(600):
    lines = (f'127.0.0.1 - "GET /api/items/{tenth}/{n} HTTP/1.1" 200 OK in 12 ms' for n in range(2400))
    print("\\n".join(lines), flush=True)
    time.sleep(0.1)
try:
    {}["port"]
except KeyError:
    import traceback; traceback.print_exc()
time.sleep(600)
"""


class Tool(NamedTuple):
    command: str
    file: str
    # With `{}` where a 1 passes and a "2" fails.
    text: str
    summary: str


TOOLS = (
    Tool("vitest --globals", "a.test.js", "test('one', () => expect({}).toBe(1))", r"(FAIL|PASS) .*file changes"),
    Tool(
        "jest --watchAll",
        "a.test.js",
        "test('one', () => expect({}).toBe(1))",
        r"Tests: +(1 failed|1 passed)(?=[^$]*Ran all)",
    ),
    Tool("tsc --watch --noEmit --lib es5 a.ts", "a.ts", "const one: number = {}", r"Found ([01]) error"),
    Tool("ptw --now .", "test_a.py", "def test_one(): assert {} == 1", r"= (1 failed|1 passed)"),
)


@contextmanager
def editor_and_shell(route: str, command: str, files: dict[str, str]) -> Iterator[tuple[Shell, Path, str]]:
    """Neovim in one tmux pane, and the command started by that route. Gives the pane that shows the command."""
    with tempfile.TemporaryDirectory(prefix="pair-bench-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch, "project")
        root.mkdir()
        os.environ.update(PAIR_HOME=f"{scratch}/pair", HOME=scratch, SHELL=shutil.which("bash") or "")
        for name, text in {"package.json": "{}", "notes.txt": "notes", **files}.items():
            (root / name).write_text(text)
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
        client.start()
        os.environ.update(inject.environment())
        with Shell("bash", root) as shell:
            shell("resize-window", "-x", "200", "-y", "100")
            shell("split-window", "-h", "-d", "-c", str(root), f"env PATH={os.environ['PATH']} bash")
            status = "set laststatus=3 statusline=STATUS:%{v:lua.require'\\''pair'\\''.status()}"
            shell.line(f"nvim --cmd 'set rtp^={paths.nvim_folder()}' -c '{status}' notes.txt", pane="%0")
            shell.wait("STATUS:", "%0")
            time.sleep(2)
            shell.line(":write", pane="%0")
            pane = "%0" if route == ":terminal" else "%1"
            if route == ":terminal":
                shell.line(":terminal", pane=pane)
                shell.keys("i", pane=pane)
            shell.wait(PROMPT, pane)
            shell.line(f"pair run -- {command}" if route == "pair run" else command, pane=pane)
            try:
                yield shell, root, pane
            finally:
                subprocess.run(["pair", "daemon", "stop"], capture_output=True, check=False)


def is_red(shell: Shell) -> bool | None:
    status = shell.screen("%0").partition("STATUS:")[2].partition("\n")[0]
    return True if "✗" in status else False if "✓" in status else None


def delay_of(shell: Shell, pane: str, tool: Tool, red: bool) -> float:
    def has_ended() -> bool:
        said = re.findall(tool.summary, shell.screen(pane))
        return bool(said) and (said[-1] in ("FAIL", "1 failed", "1")) == red

    wait_for(has_ended, lambda: shell.screen(pane))
    ended = time.monotonic()
    wait_for(lambda: is_red(shell) == red, lambda: shell.screen(pane) + shell.screen("%0"))
    return time.monotonic() - ended


def cycles(tools: Path) -> None:
    os.environ["PATH"] = f"{tools}/node_modules/.bin:{os.environ['PATH']}"
    for tool in TOOLS:
        for route in ROUTES:
            with editor_and_shell(route, tool.command, {tool.file: tool.text.format('"2"')}) as (shell, root, pane):
                delays = []
                for cycle in range(CYCLES):
                    delays.append(delay_of(shell, pane, tool, red=cycle % 2 == 0))
                    time.sleep(1)
                    (root / tool.file).write_text(tool.text.format('"2"' if cycle % 2 else "1"))
                each = ", ".join(f"{delay:.2f}" for delay in delays)
                print(f"{tool.command.split()[0]}, {route}: {each} s (target 1)", flush=True)


def flood() -> None:
    for route in ROUTES:
        with editor_and_shell(route, "python server.py", {"server.py": FLOOD}) as (shell, root, pane):
            with client.Connection() as editor:
                daemon = psutil.Process(editor.hello(str(root))["pid"])
                began, busy, memory, waits = time.monotonic(), sum(daemon.cpu_times()[:2]), [], []
                while "KeyError" not in shell.screen(pane):
                    sent = time.perf_counter()
                    editor.request({"type": "activity"})
                    waits.append(1000 * (time.perf_counter() - sent))
                    memory.append(daemon.memory_info().rss / 2**20)
                    time.sleep(0.1)
                ended, share = time.monotonic(), (sum(daemon.cpu_times()[:2]) - busy) / (time.monotonic() - began)
            wait_for(lambda: is_red(shell), lambda: shell.screen("%0"))
            print(
                f"{route}: the daemon took {share:.0%} of a core, and {memory[len(memory) // 4]:.0f} MB after two"
                f" hours' output and {memory[-1]:.0f} MB after eight; the longest wait was {max(waits):.0f} ms;"
                f" the crash was red after {time.monotonic() - ended:.2f} s",
                flush=True,
            )


if __name__ == "__main__":
    cycles(Path(sys.argv[2]).resolve()) if sys.argv[1] == "cycles" else flood()
