"""The user's Neovim: which program it is, where it keeps its files, and how to hand it Lua."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from pair.errors import PairError
from pair.processes.run import capture_blocking

OLDEST = (0, 10)
HOW_TO_GET = "Get it from https://neovim.io, or from your package manager."
_ANSWER_SECONDS = 10


class Neovim(NamedTuple):
    program: str
    version: str


def find() -> Neovim:
    """The `nvim` on PATH. A missing, broken or too old one is a PairError."""
    needed = f"Pair needs Neovim {OLDEST[0]}.{OLDEST[1]} or newer"
    program = shutil.which("nvim")
    if program is None:
        raise PairError(f"{needed}, and there is no `nvim` on PATH.")
    try:
        said = capture_blocking([program, "--version"], None, _ANSWER_SECONDS).stdout
    except OSError:
        said = b""
    found = re.search(r"NVIM v((\d+)\.(\d+)\S*)", said.decode(errors="replace"))
    if found is None:
        raise PairError(f"{needed}, and `{program} --version` does not say which it is.")
    if (int(found[2]), int(found[3])) < OLDEST:
        raise PairError(f"{needed}, and {program} is {found[1]}.")
    return Neovim(str(Path(program).absolute()), found[1])


def config_folder() -> Path:
    return _standard_folder("XDG_CONFIG_HOME", ".config")


def data_folder() -> Path:
    return _standard_folder("XDG_DATA_HOME", ".local/share")


def lua_string(text: str | Path) -> str:
    """`text` as a Lua literal of plain ASCII, which is safe inside an Ex command too."""
    plain = range(ord(" "), ord("~") + 1)
    escaped = (chr(byte) if byte in plain and byte not in b'"\\' else f"\\{byte:03}" for byte in os.fsencode(text))
    return f'"{"".join(escaped)}"'


def _standard_folder(variable: str, fallback: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / fallback) / (os.environ.get("NVIM_APPNAME") or "nvim")
