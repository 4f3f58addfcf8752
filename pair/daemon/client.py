"""The clients' side of the socket: finding, starting and stopping the daemon. Standard library only, to start fast."""

import json
import os
import socket
import sys
import time
from typing import Any, Self

from pair import __version__, paths
from pair.errors import PairError

PROTOCOL = 1
# Tells a starting daemon the process id of the older one that it is to stop.
REPLACES_VARIABLE = "PAIR_REPLACES"
_START_SECONDS = 30.0
_ANSWER_SECONDS = 5.0
_POLL_SECONDS = 0.02
_DELIVERY_SECONDS = 24 * 3600.0
_MOST_STARTS = 5

Json = dict[str, Any]


class NoDaemonError(PairError):
    """Nothing listens on the socket, or what did has hung up."""


class FrozenError(PairError):
    """The daemon is there, and does not answer."""

    def __init__(self) -> None:
        super().__init__(
            "The daemon does not answer. `pair daemon stop` ends it, and the next client starts a new one."
        )


def encode(message: Json) -> bytes:
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"


def environment() -> dict[str, str]:
    """For `hello`. JSON cannot carry a variable that is not UTF-8."""
    return {
        name: value for name, value in os.environ.items() if not any("\ud800" <= c <= "\udfff" for c in name + value)
    }


class Connection:
    """A blocking connection, for commands that ask something and leave."""

    def __init__(self, timeout_seconds: float | None = _ANSWER_SECONDS) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(timeout_seconds)
        try:
            self._socket.connect(str(paths.socket_file()))
        except OSError as error:
            self._socket.close()
            if isinstance(error, BlockingIOError | TimeoutError):
                raise FrozenError from error
            raise NoDaemonError("The daemon is not running.") from error
        self._lines = self._socket.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait_up_to(self, seconds: float) -> None:
        self._socket.settimeout(seconds)

    def close(self) -> None:
        self._lines.close()
        self._socket.close()

    def send(self, message: Json) -> None:
        self.send_lines(encode(message))

    def send_lines(self, lines: bytes) -> None:
        try:
            self._socket.sendall(lines)
        except TimeoutError as error:
            raise FrozenError from error
        except OSError as error:
            raise NoDaemonError("The daemon hung up.") from error

    def receive(self) -> Json:
        """The next message. The daemon's `error` is raised."""
        try:
            line = self._lines.readline()
        except TimeoutError as error:
            raise FrozenError from error
        except OSError as error:
            raise NoDaemonError("The daemon hung up.") from error
        if not line.endswith(b"\n"):
            raise NoDaemonError("The daemon hung up.")
        message: Json = json.loads(line)
        if message["type"] == "error":
            raise PairError(message["text"])
        return message

    def finish(self) -> set[int]:
        """Say no more, and wait until the daemon has handled all that was sent and hangs up.

        Returns the ids of the requests that it stored, or refused for good.
        """
        settled = set()
        try:
            self._socket.shutdown(socket.SHUT_WR)
            for reply in map(json.loads, self._lines):
                if reply["type"] in ("ack", "error") and reply.get("code") != "storage":
                    settled.add(reply["id"])
        except (OSError, ValueError):
            pass
        return settled

    def is_open(self) -> bool:
        """Whether the daemon is still there. What it has sent meanwhile is dropped."""
        import select

        try:
            while select.select([self._socket], [], [], 0)[0]:
                self.receive()
        except (NoDaemonError, ValueError):
            return False
        return True

    def hello(self, cwd: str | None = None, env: dict[str, str] | None = None) -> Json:
        """Greet as the command line, which opens no session, and return the `welcome`."""
        self.send({"type": "hello", "protocol": PROTOCOL, "client": "cli", "cwd": cwd, "env": env})
        return self.receive()

    def request(self, message: Json) -> list[Json]:
        """Send `message`, and return all that the daemon says until it is done with it."""
        self.send({**message, "id": 1})
        replies = []
        while (reply := self.receive())["type"] != "done":
            replies.append(reply)
        return replies

    def command(self, text: str) -> list[Json]:
        """Give a chat command, without its slash, and return the messages that answer it."""
        return [reply for reply in self.request({"type": "command", "text": text}) if reply["type"] == "message"]


def status() -> Json | None:
    """The running daemon's `welcome`, or None when there is none. A frozen one raises."""
    try:
        with Connection() as connection:
            return connection.hello()
    except NoDaemonError:
        return None


def start() -> Json:
    """Have a daemon running, and return its `welcome`, once it has the last words of any Neovim that has quit."""
    from pair.daemon import lock

    running = _ensure_daemon()
    give_up = time.monotonic() + _ANSWER_SECONDS
    while lock.is_delivering() and time.monotonic() < give_up:
        time.sleep(_POLL_SECONDS)
    return running


def greeted(cwd: object, env: dict[str, str] | None = None) -> Connection:
    """A connection for the project of `cwd`, with no time limit, to a daemon that is started if need be."""
    start()
    connection = Connection(timeout_seconds=None)
    connection.hello(str(cwd), env)
    return connection


def deliver(lines: bytes) -> None:
    """Pass on the messages of a client that has gone, from its `hello` on, until a daemon has stored them.

    A daemon acts once on a message that comes twice, so all are sent again when one dies or cannot store them.
    """
    import contextlib

    from pair.daemon import lock

    # The last line is cut short if the client had more to say than the pipe holds.
    ids = {json.loads(line.decode(errors="replace")).get("id") for line in lines.split(b"\n")[:-1]} - {None}
    pause_seconds, give_up = 0.2, time.monotonic() + _DELIVERY_SECONDS
    while time.monotonic() < give_up:
        with lock.delivering(), contextlib.suppress(PairError):
            # A frozen daemon reads them when it wakes.
            with contextlib.suppress(PairError):
                _ensure_daemon()
            with Connection(timeout_seconds=give_up - time.monotonic()) as connection:
                connection.send_lines(lines)
                ids -= connection.finish()
                if not ids:
                    return
        time.sleep(pause_seconds)
        pause_seconds = min(pause_seconds * 2, 60)
        if not paths.data_folder().exists():
            return


def stop(only: int | None = None) -> bool:
    """End the daemon, a frozen one too, and wait until it has gone. False when there was none."""
    import contextlib
    import signal

    from pair.daemon import lock

    pid = lock.holder()
    if pid is None or only not in (None, pid):
        return False
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, ending)
        give_up = time.monotonic() + _ANSWER_SECONDS
        while time.monotonic() < give_up:
            if lock.holder() != pid:
                return True
            time.sleep(_POLL_SECONDS)
    raise PairError(f"The daemon (process {pid}) does not stop.")


def _ensure_daemon() -> Json:
    """One older than this client is replaced. A newer one is used as it is, so two versions never take turns."""
    running = status()
    # A client of the older version that is still open starts its own daemon again, and may be quicker.
    for _ in range(_MOST_STARTS):
        if running and _release(running["version"]) >= _release(__version__):
            break
        running = _spawn(replacing=running["pid"] if running else None)
    assert running
    return running


def _spawn(replacing: int | None) -> Json:
    """The new daemon itself stops the one that it replaces, so that it is first in line for the lock."""
    import signal
    import subprocess

    from pair.daemon import lock

    folder = paths.private_folder(paths.data_folder())
    environment = {**os.environ, REPLACES_VARIABLE: str(replacing or "")}
    if os.environ.get("PAIR_HOME"):
        environment["PAIR_HOME"] = str(folder)
    give_up = time.monotonic() + _START_SECONDS
    while time.monotonic() < give_up:
        # -P keeps a `pair` folder in the working directory from being imported in place of this package.
        # Doing without the columns in tracebacks saves memory.
        child = subprocess.Popen(
            [sys.executable, "-P", "-Xno_debug_ranges", "-m", "pair.daemon"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd="/",
            env=environment,
            start_new_session=True,
        )
        assert child.stderr is not None
        with child.stderr:
            # A child that lost the race for the lock leaves quietly, and the winner answers in its place.
            while (child.poll() is None or lock.holder()) and time.monotonic() < give_up:
                if (running := status()) and running["pid"] != replacing:
                    return running
                time.sleep(_POLL_SECONDS)
            # One that was killed from outside has no reason to give, and the next may well start.
            if child.returncode not in (None, 0, -signal.SIGKILL, -signal.SIGTERM):
                said = child.stderr.read().decode(errors="replace").strip().splitlines()
                raise PairError(said[-1] if said else f"The daemon did not start. See {paths.log_file()}.")
    raise PairError(f"The daemon did not answer within {_START_SECONDS:.0f} s. See {paths.log_file()}.")


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]
