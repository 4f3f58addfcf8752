"""One client's connection.

It uses the socket directly because asyncio's streams drop unread input when a write fails, and the last edits of a
Neovim that has just quit are exactly that.
"""

import asyncio
import contextlib
import os
import socket
import struct
from collections.abc import AsyncIterator

from pair import limits
from pair.daemon.client import Json, encode
from pair.daemon.gateway import Gateway
from pair.daemon.protocol import BadMessageError

_CHUNK_BYTES = 256 * 1024


async def serve(peer: socket.socket, gateway: Gateway) -> None:
    with peer:
        if not _is_this_user(peer):
            return
        outbox = _Outbox(peer)
        client = gateway.connect(outbox.put)
        try:
            async for line in _lines(peer):
                if line is None:
                    limit = limits.SOCKET_MESSAGE_BYTES // 2**20
                    gateway.refuse(client, BadMessageError(f"it is longer than {limit} MB"))
                elif line.strip() and not await gateway.receive(client, line, may_return_early=True):
                    break
                # A client with a long queue must not keep the others, or the jobs, waiting.
                await asyncio.sleep(0)
            await gateway.disconnect(client)
        finally:
            outbox.close()


async def _lines(peer: socket.socket) -> AsyncIterator[bytes | None]:
    """Each line, or None for one that was too long, which is dropped as it comes."""
    loop = asyncio.get_running_loop()
    pending: bytearray | None = bytearray()
    with contextlib.suppress(OSError):
        while chunk := await loop.sock_recv(peer, _CHUNK_BYTES):
            for index, piece in enumerate(chunk.split(b"\n")):
                if index:
                    if pending is not None:
                        yield bytes(pending)
                    pending = bytearray()
                if pending is not None:
                    pending += piece
                    if len(pending) > limits.SOCKET_MESSAGE_BYTES:
                        pending = None
                        yield None


class _Outbox:
    """Writes that never wait. A client that has stopped reading is cut off, and catches up when it reconnects."""

    def __init__(self, peer: socket.socket) -> None:
        self._peer = peer
        self._unsent = bytearray()
        self._loop = asyncio.get_running_loop()
        self._closed = False

    def put(self, message: Json) -> None:
        if self._closed:
            return
        was_empty = not self._unsent
        self._unsent += encode(message)
        if was_empty:
            self._write()
            if self._unsent:
                self._loop.add_writer(self._peer, self._write_more)
        elif len(self._unsent) > limits.CLIENT_BACKLOG_BYTES:
            self.close()
            with contextlib.suppress(OSError):
                self._peer.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._closed = True
        self._loop.remove_writer(self._peer)

    def _write(self) -> None:
        try:
            del self._unsent[: self._peer.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()

    def _write_more(self) -> None:
        self._write()
        if not self._unsent:
            self._loop.remove_writer(self._peer)


def _is_this_user(peer: socket.socket) -> bool:
    """Where the system cannot say, as on macOS, the socket's mode and its folder's keep others out."""
    if not hasattr(socket, "SO_PEERCRED"):
        return True
    _, uid, _ = struct.unpack("3i", peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i")))
    return bool(uid == os.getuid())
