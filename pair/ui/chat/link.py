"""A chat's connection to the daemon, which outlives any one socket and any one daemon.

- A request is written again after a reconnect, unless it is known to be stored. The daemon acts on it once.
- Every request ends. The `done` of a daemon that died is replaced by the next daemon's `done` for the `hello`.
"""

import asyncio
import itertools
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn

from pair import limits, paths
from pair.daemon import client
from pair.daemon.client import NoDaemonError
from pair.errors import PairError
from pair.ui.chat.threads import in_thread
from pair.wire import FromDaemon, Outcome, Said, ToDaemon

_BACK_OFF_SECONDS = (0.05, 0.25, 1.0, 2.0, 5.0)
_SILENCE_SECONDS = 10.0
_MOST_WRITES = 3


class RefusedError(PairError):
    """The daemon will not have this client, so trying again is of no use."""


@dataclass
class Request:
    """A message with an id, until its `done`."""

    message: ToDaemon
    # Its text, if it is a chat line.
    line: str | None
    writes: int = 0
    stored: bool = False
    echoed: bool = False
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Link:
    """Hands `receive` all that the daemon sends, and `{"type": "lost", "text": WHY}` when the connection fails.

    A `message` that gives back a line of this client gains `"own": True`; an `error` about one gains its `line`.
    """

    def __init__(self, cwd: str, receive: Callable[[FromDaemon], None]) -> None:
        self._cwd = cwd
        self._receive = receive
        self._ids = itertools.count(1)
        self._sender = os.urandom(8).hex()
        self._requests: dict[int, Request] = {}
        self._orphans: list[int] = []
        self._hello_id = 0
        self._welcome_last: int | None = None
        self._resume: dict[str, int | None] | None = None
        self._socket: asyncio.StreamWriter | None = None
        self._accepted = False
        self._failures = 0
        self.greeted = asyncio.Event()

    @property
    def pending(self) -> list[str]:
        """The lines that the daemon has not stored yet."""
        return [one.line for one in self._requests.values() if one.line and not one.stored]

    def request(self, message: ToDaemon) -> Request:
        """Send `message` now, or once there is a daemon."""
        id_, line = next(self._ids), str(message["text"]) if message["type"] == "line" else None
        request = self._requests[id_] = Request({**message, "id": id_}, line)
        if self._accepted:
            self._write(request)
        return request

    def tell(self, message: ToDaemon) -> None:
        """Send what only matters now. With no daemon it is dropped."""
        if self._accepted and self._socket and not self._socket.is_closing():
            self._socket.write(client.encode(dict(message)))

    async def settled(self) -> None:
        """Return once no `done` is owed."""
        while self._requests:
            await next(iter(self._requests.values())).done.wait()

    async def run(self, most_failures: int | None = None) -> NoReturn:
        """Stay connected. Raises when the first start fails, when refused, and after `most_failures` in a row."""
        while True:
            try:
                await self._converse()
            except RefusedError:
                raise
            except (PairError, OSError) as error:
                reason = str(error) if isinstance(error, PairError) else "The daemon hung up."
                self._failures += 1
                if not self._hello_id or self._failures == most_failures:
                    raise PairError(reason) from error
                self._receive({"type": "lost", "text": reason})
            await asyncio.sleep(_BACK_OFF_SECONDS[min(self._failures, len(_BACK_OFF_SECONDS)) - 1])

    async def _converse(self) -> NoReturn:
        await in_thread(client.start)
        self._hello_id = next(self._ids)
        reader, self._socket = await asyncio.open_unix_connection(
            paths.socket_file(), limit=limits.CLIENT_BACKLOG_BYTES
        )
        try:
            hello = {"type": "hello", "protocol": client.PROTOCOL, "client": "chat", "cwd": self._cwd}
            hello |= {"env": client.environment(), "sender": self._sender}
            # Not client.encode, which would replace the bytes of a folder name that is not UTF-8.
            self._socket.write(json.dumps({**hello, "id": self._hello_id, "resume": self._resume}).encode() + b"\n")
            while True:
                self._take(await self._read(reader))
        finally:
            self._accepted = False
            self._socket.transport.abort()

    async def _read(self, reader: asyncio.StreamReader) -> FromDaemon:
        while True:
            try:
                async with asyncio.timeout(_SILENCE_SECONDS):
                    line = await reader.readline()
                if not line.endswith(b"\n"):
                    raise NoDaemonError("The daemon hung up.")
                message: FromDaemon = json.loads(line)
            except TimeoutError:
                if self._requests or not self.greeted.is_set():
                    # A slow model and a frozen daemon are equally silent. This raises for the second.
                    await in_thread(client.status)
            except ValueError as error:
                raise PairError("The daemon sent a message that cannot be read.") from error
            else:
                return message

    def _take(self, message: FromDaemon) -> None:
        match message["type"]:
            case "welcome":
                self._welcome_last = message["last"]
            case "message":
                self._note(message)
            case "ack" | "done" | "error":
                self._settle(message)
        self._receive(message)

    def _settle(self, outcome: Outcome) -> None:
        id_ = outcome.get("id") or 0
        request = self._requests.get(id_)
        match outcome["type"]:
            case "error" if outcome.get("code") in ("protocol", "no_project"):
                raise RefusedError(outcome["text"])
            case "error" if id_ == self._hello_id:
                raise PairError(outcome["text"])
            case "error" if request:
                outcome["line"] = request.line
                self._end(id_)
            case "ack" if id_ == self._hello_id:
                self._accept()
            case "ack" if request:
                request.stored = True
            case "done" if id_ == self._hello_id:
                self._greet()
            case "done":
                self._end(id_)

    def _note(self, message: Said) -> None:
        if (id_ := message.get("id")) is not None:
            had = self._resume or {}
            self._resume = {"first": min(had.get("first") or id_, id_), "last": max(had.get("last") or id_, id_)}
        if message.get("speaker") == "you" and (line := self._line_given_back(message["text"])):
            line.stored = line.echoed = message["own"] = True

    def _line_given_back(self, text: str) -> Request | None:
        sent = [one for one in self._requests.values() if one.line and one.writes and not one.echoed]
        same = [one for one in sent if one.line and one.line.split() == text.split()]
        # The daemon masks secrets, so a line may come back changed. In a backlog that guess could lose a line.
        return next(iter(same or (sent if self._accepted else [])), None)

    def _accept(self) -> None:
        if self._accepted:
            return
        self._accepted = True
        self._orphans = [id_ for id_, request in self._requests.items() if request.stored]
        for id_, request in list(self._requests.items()):
            if request.stored:
                continue
            if request.writes < _MOST_WRITES:
                self._write(request)
            else:
                self._end(id_)
                text = f"The daemon stopped {_MOST_WRITES} times over one message, which was not stored."
                self._receive({"type": "error", "text": text, "line": request.line})

    def _greet(self) -> None:
        self._accept()
        for id_ in self._orphans:
            self._end(id_)
        self._resume = self._resume or {"first": None, "last": self._welcome_last}
        self._failures = 0
        self.greeted.set()

    def _write(self, request: Request) -> None:
        request.writes += 1
        self.tell(request.message)

    def _end(self, id_: int) -> None:
        if request := self._requests.pop(id_, None):
            request.done.set()
