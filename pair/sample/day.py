"""The sample day, typed into a real Neovim: a new timeout, red, a fix, a function begun, green, the end, next morning.

Every word of Pair's that it prints is read back from that Neovim or from the chat.
"""

import contextlib
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from textwrap import indent

import pynvim

from pair import paths
from pair.errors import PairError
from pair.git.runner import git_blocking
from pair.install import embedded_neovim, program
from pair.models import database
from pair.models.changes import snapshot_of
from pair.models.project import projects_at
from pair.sample import project

_WAIT_SECONDS = 60
_NEW_TIMEOUT = "RECONNECT_TIMEOUT_MS = 30000"
_BEGUN = "def retry_budget():\n    # TODO: cap at five tries\n    pass"
_PANEL = """
for _, window in ipairs(vim.api.nvim_list_wins()) do
  local buffer = vim.api.nvim_win_get_buf(window)
  if vim.bo[buffer].filetype == "pair" then
    return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\\n")
  end
end
return ""
"""


def play(root: Path, say: Callable[[str], None]) -> None:
    with contextlib.chdir(root):
        say(f"A day in the sample project, on the branch {git_blocking(root, 'branch', '--show-current')}.\n")
        with _neovim() as nvim:
            _work(nvim, root, say)
            say("\nThe debrief, after :Pair end\n")
            nvim.input(":Pair end<CR>")
            say(indent(_wait("the debrief", lambda: _debrief(nvim)), "    "))
        say("\nThe pick-up, in the next Neovim\n")
        with _neovim() as nvim:
            say(indent(_pick_up(nvim, root), "    "))
            say("\nAnd in the chat\n")
            say(indent(_pair("chat", "--plain"), "    "))


@contextlib.contextmanager
def _neovim() -> Iterator[pynvim.Nvim]:
    with embedded_neovim.editor(3 * _WAIT_SECONDS) as nvim:
        # With a screen it is an ordinary Neovim to the plugin, which then connects by itself.
        nvim.ui_attach(120, 40, True, ext_linegrid=True)
        _wait("a session", lambda: nvim.exec_lua('return require("pair").status()'))
        yield nvim


def _work(nvim: pynvim.Nvim, root: Path, say: Callable[[str], None]) -> None:
    def step(what: str, outcome: str) -> None:
        say(f"  {what:<20}{outcome}")

    def replace(old: str, new: str) -> None:
        line = (root / "ws.py").read_text().splitlines().index(old) + 1
        _type(nvim, root / "ws.py", f"{line}GS", new)
        step(f"edit ws.py:{line}", new.strip())

    # No person saves within a session's first moment. Pair would not know what the file held before.
    _wait("Pair to read the project", lambda: _starting_point(root))
    replace(project.TIMEOUT_LINE, _NEW_TIMEOUT)
    step("pytest", _pytest())
    replace(project.BROKEN_LINE, project.FIXED_LINE)
    _type(nvim, root / "ws.py", "Go", f"\n\n{_BEGUN}")
    step("edit ws.py", _BEGUN.splitlines()[0])
    step("pytest", _pytest())


def _starting_point(root: Path) -> str:
    with database.reading(paths.database_file()) as db:
        return "taken" if any(snapshot_of(db, one.id, "start") for one in projects_at(db, root)) else ""


def _type(nvim: pynvim.Nvim, file: Path, keys: str, text: str) -> None:
    """Open `file`, enter Insert mode with `keys`, type `text` with its own indents, and save."""
    typed = text.replace("<", "<lt>").replace("\n", "<CR>")
    nvim.input(f":edit {file.name}<CR>:setlocal noautoindent indentexpr=<CR>{keys}{typed}<Esc>:silent write<CR>")
    _wait(f"{file.name} to be saved", lambda: text if text in file.read_text() else "")


def _pytest() -> str:
    """Run pytest through Pair, and return its summary line."""
    summary = _pair("run", "--", "pytest", "-q", "--color=no", exits=(0, 1)).splitlines()[-1]
    # A person reads the result before typing on. A file saved sooner might have been saved during the run.
    time.sleep(1)
    return summary


def _pair(*arguments: str, exits: tuple[int, ...] = (0,)) -> str:
    ran = subprocess.run([program.path(), *arguments], input="", capture_output=True, encoding="utf-8")
    if ran.returncode not in exits or not (ran.stdout or ran.returncode == 0):
        raise PairError(f"`pair {' '.join(arguments)}` failed in the sample: {ran.stderr.strip()}")
    return ran.stdout.strip()


def _debrief(nvim: pynvim.Nvim) -> str:
    panel: str = nvim.exec_lua(_PANEL)
    return panel if "Tomorrow, first:" in panel else ""


def _pick_up(nvim: pynvim.Nvim, root: Path) -> str:
    words = _wait("the pick-up", lambda: _under_cursor(nvim) if nvim.current.buffer.name else "")
    place = f"{Path(nvim.current.buffer.name).relative_to(root)}:{nvim.current.window.cursor[0]}"
    return f"The cursor is on {place}:\n{nvim.current.line}\n{words}"


def _under_cursor(nvim: pynvim.Nvim) -> str:
    marks = nvim.api.buf_get_extmarks(0, -1, 0, -1, {"details": True})
    lines = [line for *_, details in marks for line in details.get("virt_lines", [])]
    return "\n".join("".join(chunk[0] for chunk in line) for line in lines)


def _wait(what: str, look: Callable[[], str]) -> str:
    """What `look` returns, once that is not empty."""
    give_up = time.monotonic() + _WAIT_SECONDS
    while not (found := look()):
        if time.monotonic() > give_up:
            log = paths.log_file().read_text(errors="replace").splitlines() if paths.log_file().exists() else []
            raise PairError(f"Waited in vain for {what}. The daemon's log ends: {log[-1] if log else 'it is empty'}")
        time.sleep(0.05)
    return found
