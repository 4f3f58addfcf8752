"""`pair open`: becoming the user's Neovim, with the plugin loaded and the chat beside it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from pair import paths
from pair.errors import PairError
from pair.git import project
from pair.install import neovim, program, tmux
from pair.shells import inject

_LUA = Path(__file__).with_name("lua")
# Below this, an 80-column editor and a readable chat do not fit side by side.
_BESIDE_FROM_COLUMNS = 120


def plugin_arguments() -> list[str]:
    """Neovim's arguments that load the plugin, whatever the user's config does to 'runtimepath'."""
    folder = neovim.lua_string(paths.nvim_folder())
    return ["--cmd", _call("plugin", f"offer({folder})"), "-c", _call("plugin", f"load({folder})")]


def open_neovim(target: Path) -> NoReturn:
    """Replace this process with Neovim on `target`, a folder or a file that need not exist yet."""
    try:
        editor = neovim.find()
    except PairError as error:
        raise PairError(f"{error} {neovim.HOW_TO_GET}") from error
    folder, file, chat_folder = _start_at(target)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise PairError("`pair open` needs a terminal. `pair chat --plain` works without one.")
    environment = {**os.environ, **program.environment(), **inject.environment(), "PWD": str(folder)}
    if os.environ.get("PAIR_HOME"):
        # A relative one would mean something else after the change of folder.
        environment["PAIR_HOME"] = str(paths.data_folder())
    os.chdir(folder)
    arguments = [*_chat_arguments(chat_folder, environment), *plugin_arguments(), *(["--", file] if file else [])]
    os.execve(editor.program, ["nvim", *arguments], environment)


class _Start(NamedTuple):
    folder: Path
    # None for a folder: a Neovim started on a file is offered the pick-up, but does not jump.
    file: str | None
    # The chat knows only its folder, and has to end up in the same project as Neovim.
    chat_folder: Path


def _start_at(target: Path) -> _Start:
    """Where Neovim starts for `target`. A file opens from the current folder, unless it is another project's."""
    target = Path(os.path.realpath(target.parent), target.name)
    if not target.parent.is_dir():
        raise PairError(f"There is no folder {target.parent}.")
    if target.is_dir():
        folder = target.resolve()
        if project.locate(folder, ()) is None:
            raise project.no_project(folder)
        return _Start(folder, None, folder)
    roots = _session_roots()
    here = project.locate(Path.cwd(), roots)
    folder = Path.cwd() if here and target.is_relative_to(here.root) else target.parent
    name = os.path.relpath(target, folder)
    file = f"./{name}" if name.startswith(("-", "~")) else name
    return _Start(folder, file, project.identify(folder, roots, target).root)


def _session_roots() -> Sequence[str]:
    # Imported late: it takes longer than Neovim's whole start, and most people have no config.
    if not paths.config_file().exists():
        return ()
    from pair import config

    try:
        return config.load(paths.config_file()).config.session_roots
    except PairError:
        # The daemon says so in the chat.
        return ()


def _chat_arguments(folder: Path, environment: dict[str, str]) -> list[str]:
    columns, rows = os.get_terminal_size()
    beside = columns >= _BESIDE_FROM_COLUMNS
    size = min(max(columns // 3, 40), 72) if beside else max(rows * 2 // 5, 3)
    if tmux.is_around() and (pane := tmux.split_chat(folder, environment, beside, size)):
        return ["--cmd", _call("tmux", f"close_with_neovim({neovim.lua_string(pane)})")]
    return ["--cmd", _call("split", f"open({neovim.lua_string(folder)}, {str(beside).lower()}, {size})")]


def _call(module: str, call: str) -> str:
    return f"lua dofile({neovim.lua_string(_LUA / f'{module}.lua')}).{call}"
