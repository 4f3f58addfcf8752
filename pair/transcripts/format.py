"""What the reader of an agent's transcripts gives, and the reading that the formats share."""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import zstandard

from pair.limits import TRANSCRIPT_LINE_BYTES

Record = dict[str, Any]
# What an agent puts before the user's words: `<environment_context>…</environment_context>`.
_INJECTED = re.compile(r"\A(?:\s*<([a-z]+[-_][a-z_ -]+)>.*?</\1>)+|<system-reminder>.*?</system-reminder>", re.DOTALL)
_PATH_KEYS = ("file_path", "absolute_path", "notebook_path", "path")


class In(NamedTuple):
    """The folder in which what follows took place."""

    folder: Path


class Began(NamedTuple):
    """Another session, in a file that holds several."""


class Said(NamedTuple):
    at: datetime
    by_user: bool
    text: str


class Ran(NamedTuple):
    at: datetime
    command: str
    # None when the transcript does not tell.
    exit: int | None
    output: str


class Opened(NamedTuple):
    """A file that the agent read or wrote."""

    file: str


Item = In | Began | Said | Ran | Opened


@dataclass
class PassedOver:
    damaged: int = 0
    # By the `type` of a record.
    unknown: Counter[str] = field(default_factory=Counter)


class Format(NamedTuple):
    # Given the project's root, the file or folder in which the agent keeps transcripts.
    kept_in: Callable[[Path], Path]
    # The names of transcripts in such a folder.
    pattern: str
    # Given a file and the project's root.
    read: Callable[[Path, Path, PassedOver], Iterator[Item]]


def records_in(file: Path, passed: PassedOver) -> Iterator[Record]:
    """Of JSON Lines, which may be compressed."""
    with io.BufferedReader(zstandard.open(file)) if file.suffix == ".zst" else file.open("rb") as stream:
        for line in filter(bytes.strip, iter(partial(stream.readline, TRANSCRIPT_LINE_BYTES), b"")):
            try:
                yield dict(json.loads(line.decode("utf-8-sig", "replace")))
            except (ValueError, TypeError, RecursionError):
                passed.damaged += 1


def items_in(records: Iterable[Record], read: Callable[[Record], Iterable[Item]], passed: PassedOver) -> Iterator[Item]:
    """A record that has not the shape which `read` expects is counted, and the rest go on."""
    for record in records:
        try:
            yield from list(read(record))
        except (LookupError, TypeError, ValueError, AttributeError):
            passed.unknown[str(record.get("type", "no type"))] += 1


def time_of(record: Record) -> datetime:
    return datetime.fromisoformat(record["timestamp"]).astimezone()


def texts_of(content: str | list[Any] | None) -> list[str]:
    """Of a message, which is a text or a list of parts. Reasoning is left out."""
    parts = [content] if isinstance(content, str) else content or []
    found = (part if isinstance(part, str) else None if part.get("thought") else part.get("text") for part in parts)
    return [text for text in found if isinstance(text, str)]


def said(record: Record, by_user: bool, texts: Iterable[str]) -> Said:
    return Said(time_of(record), by_user, "\n".join(_INJECTED.sub("", text) if by_user else text for text in texts))


def opened(arguments: Record) -> list[Opened]:
    return [Opened(path) for key in _PATH_KEYS if isinstance(path := arguments.get(key), str)]
