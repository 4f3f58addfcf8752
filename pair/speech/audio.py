"""From a file or a recorder's bytes to stretches of speech, a little at a time. Importing this needs the extra."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, cast

import av
import numpy as np
from faster_whisper.vad import get_vad_model
from numpy.typing import NDArray

Samples = NDArray[np.float32]

RATE = 16_000
# The voice detector takes this many samples at a time, after the last few of the frame before.
_FRAME, _OVERLAP = 512, 64
_FRAME_SECONDS = _FRAME / RATE
# How likely a frame must be speech, to begin some and to go on with it.
_BEGINS, _GOES_ON = 0.5, 0.35
_MARGIN_FRAMES = 12
# Less than this is a click or a cough.
_LEAST_VOICED_FRAMES = 6
_BREATH_SECONDS = 0.25
_WAV = b"RIFF"
# Not playlists, which would have FFmpeg open other files and addresses.
_FORMATS = "wav,w64,aiff,caf,flac,mp3,aac,ogg,mov,matroska,asf,avi,amr"


class Sound:
    """A stream's audio, as frames for the voice detector. It raises `av.FFmpegError` for what is not audio."""

    def __init__(self, stream: BinaryIO, form: str | None = None, **options: str) -> None:
        options["format_whitelist"] = form or _FORMATS
        self._container = av.open(stream, "r", form, container_options=options, metadata_errors="ignore")
        self.has_audio = bool(self._container.streams.audio)
        self.seconds = self._container.duration / av.time_base if self._container.duration else None

    @classmethod
    def of_recorder(cls, pieces: Iterator[bytes]) -> "Sound":
        """A recorder writes WAV, or bare 16-bit samples at 16 kHz."""
        head = b""
        while len(head) < len(_WAV) and (piece := next(pieces, b"")):
            head += piece
        is_wav = head.startswith(_WAV)
        form, options = ("wav", {"ignore_length": "1"}) if is_wav else ("s16le", {"sample_rate": str(RATE)})
        return cls(cast(BinaryIO, _Pieces(head, pieces)), form, probesize="32", **options)

    def frames(self) -> Iterator[Samples]:
        left = np.zeros(0, np.float32)
        with self._container:
            for samples in self._decoded():
                left = np.concatenate([left, samples])
                whole = len(left) // _FRAME * _FRAME
                yield from left[:whole].reshape(-1, _FRAME)
                left = left[whole:]

    def _decoded(self) -> Iterator[Samples]:
        shape, resampler = None, av.AudioResampler()
        for packet in self._container.demux(self._container.streams.audio[0]):
            try:
                frames = packet.decode()
            # A damaged packet costs its few milliseconds, and not the rest of the recording.
            except av.InvalidDataError:
                continue
            for frame in frames:
                # Recordings that were joined may change their rate midway.
                if shape != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
                    resampler = av.AudioResampler("flt", "mono", RATE)
                frame.pts = None
                yield from (cast(Samples, part.to_ndarray()[0]) for part in resampler.resample(frame))


@dataclass
class _Pieces:
    """A stream that hands over what has come, without waiting for as much as was asked."""

    left: bytes
    to_come: Iterator[bytes]

    def read(self, size: int) -> bytes:
        self.left = self.left or next(self.to_come, b"")
        taken, self.left = self.left[:size], self.left[size:]
        return taken


@dataclass(frozen=True)
class Stretch:
    # Where it begins in the sound.
    seconds: float
    samples: Samples

    @property
    def ends(self) -> float:
        return self.seconds + len(self.samples) / RATE


def stretches(frames: Iterable[Samples], pause_seconds: float, longest_seconds: float) -> Iterator[Stretch | float]:
    """Each stretch of speech, once a pause has ended it. While nobody speaks: how many seconds have gone by.

    One that nears `longest_seconds` is cut at a breath.
    """
    before: deque[Samples] = deque(maxlen=_MARGIN_FRAMES)
    held: list[Samples] = []
    began = quiet = voiced = 0

    def finished() -> Iterator[Stretch]:
        if voiced >= _LEAST_VOICED_FRAMES:
            kept = held[: len(held) - max(quiet - _MARGIN_FRAMES, 0)]
            yield Stretch(began * _FRAME_SECONDS, np.concatenate(kept))

    for number, (frame, likelihood) in enumerate(_with_likelihood(frames)):
        if not held and likelihood < _BEGINS:
            before.append(frame)
            yield number * _FRAME_SECONDS
            continue
        if not held:
            held, began, voiced = list(before), number - len(before), 0
            before.clear()
        held.append(frame)
        quiet = 0 if likelihood >= _GOES_ON else quiet + 1
        voiced += likelihood >= _BEGINS
        length = len(held) * _FRAME_SECONDS
        enough = _BREATH_SECONDS if length > 0.75 * longest_seconds else pause_seconds
        if quiet * _FRAME_SECONDS >= enough or length >= longest_seconds:
            yield from finished()
            held = []
    if held:
        yield from finished()


def _with_likelihood(frames: Iterable[Samples]) -> Iterator[tuple[Samples, float]]:
    """Each frame, and how likely it is speech. faster-whisper's own call would need the whole sound at once."""
    detector = get_vad_model().session
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    last = np.zeros(_FRAME, np.float32)
    for frame in frames:
        window = np.concatenate([last[-_OVERLAP:], frame])[None]
        likelihood, hidden, cell = detector.run(None, {"input": window, "h": hidden, "c": cell})
        last = frame
        yield frame, likelihood.item()
