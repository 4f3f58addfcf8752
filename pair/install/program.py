"""This installation's `pair` program, and making it the one that Neovim and its shells find."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from pair import paths
from pair.errors import PairError


def path() -> Path:
    """The program that is running, or under `python -m pair` the one installed with this Python."""
    for candidate in (Path(sys.argv[0]), Path(sysconfig.get_path("scripts"), "pair"), Path(shutil.which("pair") or "")):
        if candidate.name == "pair" and candidate.is_file() and os.access(candidate, os.X_OK):
            return candidate.absolute()
    raise PairError("Cannot find the `pair` program. Install Pair with pip, pipx or uv.")


def is_on_path() -> bool:
    found = shutil.which("pair")
    return found is not None and path().samefile(found)


def environment() -> dict[str, str]:
    """The variables with which a child finds this `pair`."""
    program = path()
    if is_on_path():
        return {"PAIR_CMD": str(program)}
    # The program's own folder also holds a `python` and a `pip`, which would hide those of the user's project.
    folder = paths.private_folder(paths.private_folder(paths.data_folder()) / "bin")
    link = folder / f"pair.{os.getpid()}"
    link.unlink(missing_ok=True)
    link.symlink_to(program.resolve())
    link.replace(folder / "pair")
    return {"PAIR_CMD": str(program), "PATH": os.pathsep.join([str(folder), *os.get_exec_path()])}
