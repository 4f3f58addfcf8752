"""The transcriber's process. It keeps the model between requests, and leaves when idle or when its parent does.

Audio is only ever in its memory. The extra is imported on the first request, whose sender hears if that fails.
"""

import functools
import os
import pickle
import re
import resource
import socket
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pair import limits
from pair.errors import PairError
from pair.speech import model_files
from pair.speech.messages import LENGTH_BYTES, Done, Download, Paused, Progress, Said, Transcribe, framed

if TYPE_CHECKING:
    from pair.speech.audio import Sound, Stretch

QUESTION_PAUSE_SECONDS = 1.5
# A question that has not begun by then is not coming.
PATIENCE_SECONDS = 8
# Whisper takes as long over a word as over 30 seconds, so a recording is cut only at long pauses.
_PAUSE_SECONDS = 3
_WINDOW_SECONDS = 29
_PROGRESS_SECONDS = 30
_MOST_THREADS = 4


@functools.lru_cache(maxsize=1)
def _load(folder: Path) -> Any:
    from faster_whisper import WhisperModel

    try:
        threads = min(_MOST_THREADS, os.cpu_count() or 1)
        return WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
    # Its libraries raise plain Exceptions.
    except Exception as error:
        raise PairError(f"The speech model in {folder} does not load: {error}") from error


class _Worker:
    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._incoming = connection, connection.makefile("rb")
        self._loader = ThreadPoolExecutor(1)

    def serve(self, idle_seconds: float) -> None:
        while True:
            self._connection.settimeout(idle_seconds)
            request = self._receive()
            self._connection.settimeout(None)
            try:
                if isinstance(request, Download):
                    model_files.download(request.model, lambda done, total: self._send(Progress(done, total)))
                else:
                    self._transcribe(request)
                self._send(Done())
            except PairError as error:
                self._send(error)

    def _send(self, message: object) -> None:
        self._connection.sendall(framed(message))

    def _receive(self) -> Any:
        return pickle.loads(self._incoming.read(int.from_bytes(self._incoming.read(LENGTH_BYTES))))

    def _transcribe(self, request: Transcribe) -> None:
        folder = model_files.find(request.model)
        import av

        from pair.speech.audio import Sound

        # It loads while the user speaks.
        self._model = self._loader.submit(_load, folder)
        pieces = iter(self._receive, b"")
        try:
            if request.file:
                with request.file.open("rb") as stream:
                    self._hear_all(request, Sound(stream))
            else:
                (self._hear_question if request.is_question else self._hear_all)(request, Sound.of_recorder(pieces))
                for _ in pieces:
                    pass
        except (av.FFmpegError, OSError) as error:
            reason = error.strerror if isinstance(error, PermissionError) else "it is not audio that Pair can read"
            raise PairError(f"{request.file or 'What the recorder wrote'}: {reason}.") from error
        if request.file:
            # So that a model that does not load is known, though nothing was said.
            self._model.result()

    def _hear_question(self, request: Transcribe, sound: "Sound") -> None:
        from pair.speech.audio import stretches

        heard = stretches(sound.frames(), QUESTION_PAUSE_SECONDS, 2 * limits.QUESTION_SECONDS)
        first = next((one for one in heard if not isinstance(one, float) or one > PATIENCE_SECONDS), 0.0)
        self._send(Paused())
        if not isinstance(first, float) and (text := " ".join(said.text for said in self._words(request, first))):
            self._send(Said(first.seconds, text))

    def _hear_all(self, request: Transcribe, sound: "Sound") -> None:
        from pair.speech.audio import stretches

        if not sound.has_audio:
            raise PairError(f"{request.file}: it has no sound.")
        told = 0.0
        for heard in stretches(sound.frames(), _PAUSE_SECONDS, _WINDOW_SECONDS):
            reached = heard if isinstance(heard, float) else heard.ends
            if not isinstance(heard, float):
                for said in self._words(request, heard):
                    self._send(said)
            if reached >= told + _PROGRESS_SECONDS:
                self._send(Progress(told := reached, sound.seconds))

    def _words(self, request: Transcribe, stretch: "Stretch") -> Iterator[Said]:
        segments, _ = self._model.result().transcribe(
            stretch.samples,
            language=request.language,
            hotwords=", ".join(request.hints) or None,
            without_timestamps=request.is_question,
            condition_on_previous_text=False,
        )
        for segment in segments:
            text = segment.text.strip()
            # Whisper describes other sounds in brackets, or with a note of music.
            if any(map(str.isalnum, text)) and not re.fullmatch(r"\[.*\]|\(.*\)|\*.*\*|♪.*", text):
                yield Said(stretch.seconds + segment.start, text)


def _leave_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    # A core dump would put audio on the disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with suppress(TimeoutError, EOFError, ConnectionError):
        _Worker(socket.socket(fileno=int(sys.argv[1]))).serve(float(sys.argv[2]))
