"""Programs that outlive the daemon. Each has a folder, and runs at most once for it, however often it is asked for."""

import asyncio
import contextlib
import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from pair import paths
from pair.errors import PairError
from pair.processes import identity

_START_SECONDS = 60
_STOP_SECONDS = 10
_FIRST_LOOK_SECONDS = 0.02
_LONGEST_LOOK_SECONDS = 0.5


@dataclass(frozen=True)
class Order:
    """What to run as a detached program, and how."""

    argv: Sequence[str]
    cwd: Path
    # All of its environment. This reaches the supervisor through a pipe, and no file.
    env: Mapping[str, str] = field(repr=False)
    seconds: float
    stdin: Path | None = None
    # A pattern to look for in the output, before that is masked.
    find: str = ""
    # Values to mask wherever they stand.
    secrets: Sequence[str] = field(default=(), repr=False)


class Ended(NamedTuple):
    """How a detached program ended: `lost` if its supervisor was killed, and with a code only if it `exited`."""

    fate: Literal["exited", "late", "stopped", "unstarted", "lost"]
    code: int | None = None
    output: str = ""
    # The first group of the last match of `find`.
    found: str | None = None


def has_started(folder: Path) -> bool:
    return (folder / "started").exists()


async def run(folder: Path, order: Order) -> Ended:
    """Start the program unless that has been done, and wait for its end. Cancelling this leaves it running."""
    if not has_started(folder):
        paths.private_folder(folder)
        await asyncio.to_thread(_start, json.dumps({**vars(order), "folder": folder}, default=str))
    return await wait(folder)


async def wait(folder: Path) -> Ended:
    pause = _FIRST_LOOK_SECONDS
    while _supervisor_pid(folder):
        await asyncio.sleep(pause)
        pause = min(pause * 1.1, _LONGEST_LOOK_SECONDS)
    with contextlib.suppress(OSError, ValueError):
        return Ended(**json.loads((folder / "ended").read_text()))
    with contextlib.suppress(OSError, ValueError):
        identity.end_group(*json.loads((folder / "child").read_text()))
    return Ended("lost")


async def stop(folder: Path) -> None:
    """End the folder's program and all that it started. One that has not started yet never will."""
    with contextlib.suppress(FileExistsError, FileNotFoundError):
        (folder / "started").touch(0o600, exist_ok=False)
    for number in (signal.SIGTERM, signal.SIGKILL):
        if pid := _supervisor_pid(folder):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(wait(folder), _STOP_SECONDS)
            return


async def forget(folder: Path) -> None:
    """Stop the folder's program and drop its record, so that it can run again."""
    await stop(folder)
    shutil.rmtree(folder, ignore_errors=True)


def _start(order: str) -> None:
    argv = [sys.executable, "-P", "-m", "pair.processes.supervisor"]
    try:
        done = subprocess.run(
            argv, input=order, cwd="/", capture_output=True, text=True, timeout=_START_SECONDS, start_new_session=True
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PairError(f"Cannot start a process: {error}.") from error
    if done.returncode or "Traceback" in done.stderr:
        raise PairError(f"Cannot start a process: {''.join(done.stderr.splitlines()[-1:])}")


def _supervisor_pid(folder: Path) -> int | None:
    """The supervisor's process id while it lives. Its lock on the file shows that the id is still its own."""
    with contextlib.suppress(FileNotFoundError), (folder / "started").open() as claim:
        try:
            fcntl.flock(claim, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return int(claim.read())
    return None
