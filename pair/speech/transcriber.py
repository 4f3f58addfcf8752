"""Asking the transcriber's process for a recording's text, the microphone's, or a download."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from pair import limits
from pair.config import VoiceConfig
from pair.errors import PairError
from pair.speech import model_files, recorder
from pair.speech.messages import LENGTH_BYTES, Done, Download, News, Paused, Transcribe, framed

IDLE_SECONDS = 300.0
_NO_TELEMETRY = {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1"}

Tell = Callable[[News], None]


class _Process:
    def __init__(self) -> None:
        self.connection, theirs = socket.socketpair()
        with theirs:
            self.child = subprocess.Popen(
                [sys.executable, "-P", "-m", "pair.speech.worker", str(theirs.fileno()), str(IDLE_SECONDS)],
                # It leaves when this pipe closes, however its parent ends.
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd="/",
                env=os.environ | _NO_TELEMETRY,
                start_new_session=True,
            )
        self.stays_until = 0.0
        threading.Thread(target=self._reap, daemon=True).start()

    def _reap(self) -> None:
        with self.child:
            self.child.wait()


_free: list[_Process] = []


@dataclass(frozen=True)
class _Exchange:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def send(self, message: object) -> None:
        if not self.writer.is_closing():
            self.writer.write(framed(message))

    async def until_done(self, tell: Tell) -> None:
        while not isinstance(message := await self._receive(), Done):
            if isinstance(message, PairError):
                raise message
            tell(message)

    async def _receive(self) -> News | Done | PairError:
        try:
            length = int.from_bytes(await self.reader.readexactly(LENGTH_BYTES))
            message: News | Done | PairError = pickle.loads(await self.reader.readexactly(length))
        except (EOFError, OSError):
            return PairError("The transcriber stopped before it was done. `pair doctor` tries it.")
        return message


@asynccontextmanager
async def _asking(request: Transcribe | Download) -> AsyncIterator[_Exchange]:
    """A free process gets the request, or else a new one. One that did not finish, as on a cancel, is ended."""
    model_files.check(request.model)
    process = _free.pop() if _free else None
    if process is None or process.child.returncode is not None or time.monotonic() > process.stays_until:
        process = _Process()
    try:
        exchange = _Exchange(*await asyncio.open_unix_connection(sock=process.connection.dup()))
        try:
            exchange.send(request)
            yield exchange
            await exchange.writer.drain()
        finally:
            exchange.writer.transport.abort()
    except BaseException:
        process.child.kill()
        raise
    # With a margin, so that no request meets a process that is just leaving.
    process.stays_until = time.monotonic() + 0.9 * IDLE_SECONDS
    _free.append(process)


async def download(voice: VoiceConfig, tell: Tell) -> None:
    async with _asking(Download(voice.model)) as exchange:
        await exchange.until_done(tell)


async def transcribe(voice: VoiceConfig, file: Path, tell: Tell) -> None:
    if not file.is_file():
        raise PairError(f"{file}: {'this is not an ordinary file' if file.exists() else 'there is no such file'}.")
    async with _asking(Transcribe(voice.model, voice.language, file.absolute())) as exchange:
        await exchange.until_done(tell)


async def listen(voice: VoiceConfig, until: asyncio.Event, tell: Tell, hints: tuple[str, ...] | None) -> None:
    """Transcribe the microphone `until` that is set. With `hints` it is a question, which a pause ends too.

    `Paused` is told once, when the recorder has gone.
    """
    model_files.check(voice.model)
    command = recorder.command(voice)
    request = Transcribe(voice.model, voice.language, None, hints is not None, hints or ())
    async with _asking(request) as exchange:

        def pass_on(audio: bytes) -> None:
            if exchange.writer.transport.get_write_buffer_size() > limits.WAITING_AUDIO_BYTES:
                until.set()
            if not until.is_set():
                exchange.send(audio)

        async def record() -> None:
            await recorder.record(command, pass_on, until)
            exchange.send(b"")
            tell(Paused())

        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(record())
                await exchange.until_done(lambda news: until.set() if isinstance(news, Paused) else tell(news))
        except* PairError as errors:
            raise errors.exceptions[0] from None
