"""`pair run`."""

import contextlib
import os
import shlex
import threading
import time
from pathlib import Path
from typing import NoReturn

import click

from pair.daemon.client import PROTOCOL, Connection, Json, NoDaemonError
from pair.errors import PairError
from pair.limits import COMMAND_CHARS
from pair.readers.clip import Clip
from pair.shells import passthrough

# For each step with the daemon. What has reached its socket by then is still read later.
_PATIENCE_SECONDS = 0.5
_STILL_SECONDS = 0.15
_MOST_WAITS = 4
_ENDING_BYTES = 144 * 1024
# Whatever is wrong with Pair, the command runs and keeps its exit code.
_PAIRS_TROUBLE = (PairError, OSError, ValueError, RuntimeError)


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(command: tuple[str, ...]) -> NoReturn:
    """Run COMMAND where Pair can see its output and its exit code: `pair run -- pytest -x`.

    The command keeps its terminal, input, signals and exit code, and runs even if Pair cannot.
    """
    argv, clip, began, printed = list(command), Clip(), time.monotonic(), threading.Event()

    def keep(chunk: bytes) -> None:
        clip.add(chunk)
        printed.set()

    try:
        about = {"command": shlex.join(argv)[:COMMAND_CHARS], "cwd": str(Path.cwd())}
        for stream in (0, 1, 2):
            # A closed stream's number would go to the first pipe that is made.
            os.fstat(stream)
        running = passthrough.Command(argv, keep)
    except OSError:
        passthrough.become(argv)
    connection = None
    with contextlib.suppress(*_PAIRS_TROUBLE):
        connection = _connect(about["cwd"])
        connection.send({"type": "run_started", **about})
    # In a thread, so that a frozen daemon never holds the output up.
    threading.Thread(target=_show_progress, args=(about, clip, printed), daemon=True).start()
    code = running.wait()
    outcome = {"exit": code, "output": clip.bytes().decode(errors="replace"), "seconds": time.monotonic() - began}
    with contextlib.suppress(*_PAIRS_TROUBLE):
        _report(connection, {"type": "run", "id": 1, "route": "run", **about, **outcome})
    running.leave_as_it_did()


def _connect(cwd: str) -> Connection:
    """Greet without waiting for the welcome, which a frozen daemon would never send."""
    connection = Connection(_PATIENCE_SECONDS)
    connection.send({"type": "hello", "protocol": PROTOCOL, "client": "cli", "cwd": cwd})
    return connection


def _show_progress(about: dict[str, str], clip: Clip, printed: threading.Event) -> None:
    """Send the end of the output whenever it has come to rest, since a watcher's cycles are runs too."""
    while printed.wait():
        for _ in range(_MOST_WAITS):
            printed.clear()
            time.sleep(_STILL_SECONDS)
            if not printed.is_set():
                break
        with contextlib.suppress(*_PAIRS_TROUBLE), _connect(about["cwd"]) as connection:
            connection.send({"type": "output", **about, "text": clip.ending(_ENDING_BYTES)})
            connection.finish()


def _report(connection: Connection | None, message: Json) -> None:
    """Send the run and wait until it is stored, so that a following `/end` knows of it."""
    try:
        if connection:
            connection.send(message)
    except NoDaemonError:
        connection = None
    if connection is None:
        # A daemon may have come up while the command ran.
        connection = _connect(message["cwd"])
        connection.send(message)
    while connection.receive()["type"] != "ack":
        pass
