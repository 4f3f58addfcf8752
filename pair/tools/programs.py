"""Starting a read-only program: no shell, a short time, and never a program of the project's own."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pair.errors import PairError
from pair.processes.run import Finished, base_environment, capture, run
from pair.readers.clip import Clip

SECONDS = 20
# The exit code of a program that ran out of time, as `timeout` gives it.
LATE = 124


class Output(NamedTuple):
    code: int
    text: str


def located(name: str, root: Path) -> str:
    """PATH may hold `.` or a folder of the project, where anything can be called `ls`."""
    folders = (folder for folder in map(Path, os.get_exec_path(base_environment())) if folder.is_absolute())
    path = os.pathsep.join(str(folder) for folder in folders if not folder.resolve().is_relative_to(root.resolve()))
    if found := shutil.which(name, path=path):
        return found
    raise PairError(f"{name} is not installed.")


async def output_of(
    argv: Sequence[str], cwd: Path, seconds: float = SECONDS, env: Mapping[str, str] | None = None
) -> Output:
    """Both streams, clipped. A program that is late is killed, and its output so far says so."""
    clip = Clip()
    try:
        code = await run(argv, cwd, seconds, clip.add, env=env)
    except TimeoutError:
        code = LATE
        clip.add(f"\n[stopped after {seconds:g} s]".encode())
    except OSError as error:
        raise PairError(f"it could not start: {error.strerror}.") from None
    return Output(code, clip.text())


async def answer_of(argv: Sequence[str], cwd: Path, env: Mapping[str, str] | None = None) -> Finished:
    """For what Pair itself needs to know before the command that was asked for."""
    try:
        return await capture(argv, cwd, SECONDS, env)
    except TimeoutError:
        raise PairError(f"it took more than {SECONDS} s.") from None
    except OSError as error:
        raise PairError(f"it could not start: {error.strerror}.") from None
