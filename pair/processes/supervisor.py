"""The process that attends a detached program: it enforces the time limit, and records the start and the end in files.

`pair.processes.detached` starts it, with an order as JSON on standard input. In the order's folder:
- `started` holds this process's id, and is locked for as long as it lives. Only one process can ever make it.
- `child` holds the program's id and start time.
- `ended` holds the program's fate and its masked output.
"""

import contextlib
import ctypes
import fcntl
import json
import os
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psutil

from pair.privacy.masking import MASK, mask
from pair.privacy.plain import plain
from pair.processes import identity
from pair.readers.clip import Clip

_GRACE_SECONDS = 1.0
_LOOK_SECONDS = 1.0
_FIND_SECONDS = 20
_READ_BYTES = 64 * 1024
_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    order = json.load(sys.stdin)
    if os.fork():
        os._exit(0)
    os.setsid()
    folder, signals = Path(order["folder"]), _listen()
    if not _claim(folder):
        return
    # The daemon waits for these to close, and so knows that the claim is made.
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    clip = Clip()
    fate, code = _attend(order, signals, clip)
    text = plain(re.sub(r"\r\n?", "\n", clip.text()))
    # A pattern that backtracks without end would otherwise keep this process for ever.
    signal.alarm(_FIND_SECONDS)
    matches = list(re.finditer(order["find"], text, re.MULTILINE)) if order["find"] else []
    signal.alarm(0)
    found = matches[-1][min(1, matches[-1].re.groups)] if matches else None
    for secret in order["secrets"]:
        text, found = text.replace(secret, MASK), found and found.replace(secret, MASK)
    _record(folder / "ended", {"fate": fate, "code": code, "output": mask(text), "found": found and mask(found)})


def _listen() -> int:
    """Catch SIGTERM and SIGCHLD, and return a pipe from which their numbers can be read."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    for number in (signal.SIGTERM, signal.SIGCHLD):
        signal.signal(number, lambda *_: None)
    return reading


def _claim(folder: Path) -> bool:
    draft = folder / f"claim-{os.getpid()}"
    try:
        held = os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600)
        fcntl.flock(held, fcntl.LOCK_EX)
        os.write(held, str(os.getpid()).encode())
        os.link(draft, folder / "started")
    except (FileExistsError, FileNotFoundError):
        return False
    return True


def _record(file: Path, data: object) -> None:
    draft = file.with_suffix(".new")
    with contextlib.suppress(FileNotFoundError):
        draft.touch(0o600)
        draft.write_text(json.dumps(data))
        draft.replace(file)


def _attend(order: dict[str, Any], signals: int, clip: Clip) -> tuple[str, int | None]:
    if sys.platform == "linux":
        # What the program detaches becomes this process's child, and so can be found at the end.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    output, into = os.pipe()
    try:
        with Path(order["stdin"] or os.devnull).open("rb") as stdin:
            child = subprocess.Popen(
                order["argv"],
                cwd=order["cwd"],
                env=order["env"],
                stdin=stdin,
                stdout=into,
                stderr=into,
                start_new_session=True,
            )
    except (OSError, ValueError) as error:
        clip.add(str(error).encode(errors="replace"))
        return "unstarted", None
    try:
        _record(Path(order["folder"], "child"), [child.pid, identity.began(child.pid)])
        fate = _wait(child.pid, order["seconds"], Path(order["folder"]), signals, output, clip)
        if fate != "exited":
            _signal_group(child.pid, signal.SIGTERM)
            _wait(child.pid, _GRACE_SECONDS, Path(order["folder"]), signals, output, clip)
    finally:
        code = _end_all(child)
    give_up = time.monotonic() + _GRACE_SECONDS
    while select.select([output], [], [], 0)[0] and time.monotonic() < give_up:
        clip.add(os.read(output, _READ_BYTES))
    return fate, code if fate == "exited" else None


def _wait(pid: int, seconds: float, folder: Path, signals: int, output: int, clip: Clip) -> str:
    """Collect output until the program ends or has to. It is not reaped, so its id stays its own for the kill."""
    give_up, program = time.monotonic() + seconds, psutil.Process(pid)
    while program.status() != psutil.STATUS_ZOMBIE:
        left = give_up - time.monotonic()
        if left <= 0:
            return "late"
        ready = select.select([signals, output], [], [], min(left, _LOOK_SECONDS))[0]
        if output in ready:
            clip.add(os.read(output, _READ_BYTES))
        if signals in ready:
            if signal.SIGTERM in os.read(signals, _READ_BYTES):
                return "stopped"
            for orphan in psutil.Process().children():
                if orphan.pid != pid:
                    os.waitpid(orphan.pid, os.WNOHANG)
        if not folder.is_dir():
            return "stopped"
    return "exited"


def _signal_group(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, number)


def _end_all(child: "subprocess.Popen[bytes]") -> int:
    left = psutil.Process().children(recursive=True)
    _signal_group(child.pid, signal.SIGKILL)
    code, give_up = child.wait(), time.monotonic() + _GRACE_SECONDS
    while left and time.monotonic() < give_up:
        for process in left:
            with contextlib.suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(left, _GRACE_SECONDS / 10)
        left = psutil.Process().children(recursive=True)
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    main()
