"""What the plugin costs Neovim: at start, with the daemon up, down and frozen; for each key; for a bulk edit."""

import contextlib
import os
import select
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pynvim

from pair import paths
from pair.daemon import client

STARTS = 40
KEYS = 2000
# One stall of the machine can double the mean of a single editor's keys.
EDITORS = 5
BULK_ROUNDS = 7
FIRST_LINE = "the_first_screen"

# Wraps every callback that the plugin gives Neovim, so the sum is the plugin's own time and none of the editor's.
STOPWATCH = """
_G.spent = 0
local function timed(callback)
  if type(callback) ~= "function" then return callback end
  return function(...)
    local began = vim.uv.hrtime()
    local result = callback(...)
    _G.spent = _G.spent + vim.uv.hrtime() - began
    return result
  end
end
local on_key, schedule = vim.on_key, vim.schedule
local create_autocmd, attach = vim.api.nvim_create_autocmd, vim.api.nvim_buf_attach
vim.on_key = function(callback, ...) return on_key(timed(callback), ...) end
vim.schedule = function(callback) return schedule(timed(callback)) end
vim.api.nvim_create_autocmd = function(events, options)
  options.callback = timed(options.callback)
  return create_autocmd(events, options)
end
vim.api.nvim_buf_attach = function(buffer, whole, callbacks)
  return attach(buffer, whole, vim.tbl_map(timed, callbacks))
end
"""
CLOCK_WHEN_FREE = """
local done
vim.schedule(function() done = true end)
vim.wait(9000, function() return done end, 0)
return os.clock()
"""


def _command(folder: Path, *args: str) -> list[str]:
    return ["nvim", "--clean", "-n", "--cmd", f"set runtimepath^={folder}", *args]


def _read_terminal(terminal: int) -> bytes:
    """Answers Neovim's queries as a terminal does. Its waits for them would otherwise drown the difference."""
    output = os.read(terminal, 65536)
    for query, answer in (
        (b"\x1b]11;?", b"\x1b]11;rgb:0/0/0\x07"),
        (b"\x1b[5n", b"\x1b[0n"),
        (b"\x1b[c", b"\x1b[?62c"),
    ):
        if query in output:
            os.write(terminal, answer)
    return output


def _start_seconds(folder: Path) -> float:
    """From starting Neovim on a terminal to the file being on its screen."""
    ours, theirs = os.openpty()
    began = time.perf_counter()
    with subprocess.Popen(_command(folder, "ws.py"), stdin=theirs, stdout=theirs, stderr=theirs) as editor:
        seen = b""
        while FIRST_LINE.encode() not in seen:
            seen += _read_terminal(ours)
        seconds = time.perf_counter() - began
        os.write(ours, b":qall!\r")
        while editor.poll() is None:
            if select.select([ours], [], [], 0.01)[0]:
                _read_terminal(ours)
    os.close(ours)
    os.close(theirs)
    return seconds


def _start_ratio(empty: Path, between: Callable[[], object]) -> str:
    """`between` lets what one start set off come to an end, so that it does not slow the next."""
    without, with_plugin = [], []
    for _ in range(STARTS):
        without.append(_start_seconds(empty))
        with_plugin.append(_start_seconds(paths.nvim_folder()))
        between()
    plain, ours = statistics.median(without), statistics.median(with_plugin)
    return f"{ours / plain:.2f} ({ours * 1000:.1f} ms against {plain * 1000:.1f} ms)"


def _type(editor: pynvim.Nvim, opening: str, keys: str, count: int, clock: str) -> float:
    """Microseconds a key, by `clock`, a Lua expression in nanoseconds. It closes the editor."""
    editor.input(opening)
    time.sleep(0.5)
    began = editor.exec_lua(f"return {clock}")
    for index in range(count):
        editor.input(keys[index % len(keys)])
        editor.eval("0")
    nanoseconds: float = editor.exec_lua(f"return {clock}") - began
    with contextlib.suppress(EOFError):
        editor.quit()
    editor.close()
    return nanoseconds / count / 1000


def _connect(editor: pynvim.Nvim) -> None:
    editor.command("Pair start")
    while editor.exec_lua("return require('pair.link').describe().state") != "up":
        time.sleep(0.05)


def _key_microseconds(file: str, opening: str, keys: str, count: int) -> float:
    editor = pynvim.attach("child", argv=_command(paths.nvim_folder(), "--embed", "--headless", file))
    editor.exec_lua(STOPWATCH)
    _connect(editor)
    return _type(editor, opening, keys, count, "_G.spent")


def _bare_key_microseconds(empty: Path, opening: str, keys: str) -> float:
    """All that Neovim does for a key that comes over RPC, with no screen to draw."""
    editor = pynvim.attach("child", argv=_command(empty, "--embed", "--headless", "ws.py"))
    return _type(editor, opening, keys, KEYS, "os.clock() * 1e9")


def _bulk_milliseconds(editor: pynvim.Nvim, keys: str) -> float:
    """Neovim's processor time for `keys`, until it is free for the next."""
    began = editor.exec_lua("return os.clock()")
    editor.input(keys)
    seconds: float = editor.exec_lua(CLOCK_WHEN_FREE) - began
    # The plugin sends the edit in this pause, which must not slow the other editor.
    time.sleep(0.7)
    return 1000 * seconds


def measure_bulk_edits(project: Path, empty: Path) -> None:
    print("A bulk edit of 15,000 lines and its undo, with the plugin ÷ without (target 1.2)")
    # Short lines, so that no edit makes the buffer too large to watch.
    (project / "ws.py").write_text("".join(f"v_{line} = compute(value, {line})\n" for line in range(15_000)))
    for command in ("%s/compute/derive/", "g/5/d", "%normal! A;", "%sort!", "%>"):
        folders = (paths.nvim_folder(), empty)
        editors = [pynvim.attach("child", argv=_command(one, "--embed", "--headless", "ws.py")) for one in folders]
        _connect(editors[0])
        steps = [f":silent {command}\r", ":silent undo\r"] * BULK_ROUNDS
        times = [[_bulk_milliseconds(editor, keys) for editor in editors] for keys in steps]
        medians = (map(statistics.median, zip(*rounds, strict=True)) for rounds in (times[::2], times[1::2]))
        edit, undo = (f"{ours / bare:.2f} ({ours:.1f} ms against {bare:.1f})" for ours, bare in medians)
        print(f"  :{command}  {edit}; its undo {undo}")
        for editor in editors:
            with contextlib.suppress(EOFError):
                editor.quit()
            editor.close()


def _stop_when_started() -> None:
    client.start()
    client.stop()


def measure(project: Path, empty: Path, lines: int) -> None:
    print(f"In a file of {lines:,} lines")
    (project / "ws.py").write_text(f"{FIRST_LINE} = 1\n" + "value = compute(value, 42)\n" * lines)
    pid = client.start()["pid"]
    for what, opening, keys in (("typed", "1000Go", "total = price * count + tax\r"), ("moving the cursor", "", "jjk")):
        means = [_key_microseconds("ws.py", opening, keys, KEYS) for _ in range(EDITORS)]
        ours = f"{statistics.mean(means):.1f} µs in the plugin ({min(means):.1f} to {max(means):.1f}; target 20)"
        print(f"  a key {what}: {ours}; {_bare_key_microseconds(empty, opening, keys):.0f} µs of CPU in bare Neovim")
    print(f"  start with the plugin ÷ without, daemon up: {_start_ratio(empty, lambda: time.sleep(0.3))}")
    os.kill(pid, signal.SIGSTOP)
    try:
        print(f"  start with the plugin ÷ without, daemon frozen: {_start_ratio(empty, lambda: time.sleep(0.3))}")
    finally:
        os.kill(pid, signal.SIGCONT)
    client.stop()
    print(f"  start with the plugin ÷ without, daemon down: {_start_ratio(empty, _stop_when_started)}")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="pair-benchmark-") as name:
        project, empty = Path(name, "project"), Path(name, "empty")
        project.mkdir()
        empty.mkdir()
        (project / "huge.txt").write_text("x" * 20_000_000 + "\nshort\n")
        os.environ.update(PAIR_HOME=f"{name}/home", PAIR_CMD=str(Path(sys.executable).with_name("pair")))
        os.environ["TERM"] = "xterm-256color"
        os.chdir(project)
        try:
            measure_bulk_edits(project, empty)
            if sys.argv[1:] == ["bulk"]:
                return
            # Both are within `limits.BUFFER_BYTES`. The plugin does less for a file that is not.
            for lines in (1500, 15_000):
                measure(project, empty, lines)
            print(f"A key beside a 20 MB line: {_key_microseconds('huge.txt', 'GA', 'ab ', 50):.1f} µs in the plugin")
        finally:
            client.stop()


if __name__ == "__main__":
    main()
