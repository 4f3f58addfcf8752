"""What Pair asks of the transcriber's process, and what comes back. Both ends are Pair's own code, so they pickle."""

import pickle
from dataclasses import dataclass
from pathlib import Path

LENGTH_BYTES = 4


def framed(message: object) -> bytes:
    body = pickle.dumps(message)
    return len(body).to_bytes(LENGTH_BYTES) + body


@dataclass(frozen=True)
class Download:
    model: str


@dataclass(frozen=True)
class Transcribe:
    model: str
    language: str | None
    # With no file, the recorder's bytes follow, and an empty piece ends them.
    file: Path | None = None
    # A question ends at its first pause, and comes back whole.
    is_question: bool = False
    # Identifiers that the speaker may say.
    hints: tuple[str, ...] = ()


@dataclass(frozen=True)
class Said:
    seconds: float
    text: str


@dataclass(frozen=True)
class Progress:
    """In seconds of a recording, or bytes of a download. Some files do not say how long they are."""

    done: float
    total: float | None


@dataclass(frozen=True)
class Paused:
    """The question is over, so the recorder can stop."""


@dataclass(frozen=True)
class Done:
    pass


News = Said | Progress | Paused
