"""The file that carries memory between people and machines: JSON Lines, an entry a line."""

import hashlib
import io
import json
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import fields
from datetime import UTC, datetime
from itertools import accumulate, count
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from pair.errors import PairError
from pair.models.entry import KnowledgeKind, LineKind, knowledge_slots, shelf_slots
from pair.privacy.masking import mask
from pair.privacy.plain import plain
from pair.search.store import WORDED, Draft

LINE_CHARS = 1_000_000
NESTING = 20
_NAME_CHARS = 200
_DIGEST_CHARS = 12

_FIELDS = [field.name for field in fields(Draft)]
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_UNDECODED = re.compile("[\udc80-\udcff]")
_ORDINAL_DATE = re.compile(r"^\d{4}-\d{3}(?!\d)")


def _time(spelled: object) -> datetime:
    """Any ISO 8601 spelling. One with no zone is local time."""
    try:
        text = str(spelled).strip().upper().replace("−", "-")
        text = re.sub(r"(?<=\d) *(?:Z|UTC|GMT)$", "+00:00", re.sub(r" (?=[+-][\d:]+$)", "", text))
        text = _ORDINAL_DATE.sub(lambda day: f"{datetime.strptime(day[0], '%Y-%j'):%Y-%m-%d}", text)  # noqa: DTZ007
        at = datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        at = None
    # The last year is left out so that every zone can show the time.
    if at is None or not isinstance(spelled, str) or not 1970 <= at.year < 9999:
        raise ValueError(f"{str(spelled)[:40]!r} is not an ISO time from 1970 on, such as 2026-10-20T14:02:00+00:00")
    return at


def _printable(name: str) -> str:
    if not name.strip() or not (name.isprintable() or plain(name) == name):
        raise ValueError("it should not be blank or hold control characters")
    return name


def _masked(name: str) -> str:
    """A digest keeps it apart from other names that mask alike. It comes first, out of any mask's reach."""
    if (masked := mask(name, is_id=True)) == name:
        return name
    renamed = f"{hashlib.sha256(name.encode()).hexdigest()[:_DIGEST_CHARS]}~{masked}"
    return renamed if len(renamed) <= _NAME_CHARS else renamed[:_DIGEST_CHARS]


def _lowered(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word


_Name = Annotated[str, Field(max_length=_NAME_CHARS), AfterValidator(_printable), AfterValidator(_masked)]
_Time = Annotated[datetime, BeforeValidator(_time)]


class _Line(BaseModel):
    """Other keys are ignored, so that a file from a later Pair still imports."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    id: _Name
    kind: Annotated[Literal[LineKind, KnowledgeKind], BeforeValidator(_lowered)]
    session: _Name
    at: _Time
    # Pydantic refuses half a surrogate pair, which a chat cut short may well hold. The store drops those.
    text: Any
    speaker: Annotated[Literal["you", "pair"] | None, BeforeValidator(_lowered)] = None
    goal: Any = None
    author: Any = None
    cites: list[_Name] | None = None
    quote: Any = None
    commit: Any = None
    section: Any = None
    reason: Any = None
    superseded_by: _Name | None = None
    answer: Any = None
    closed_at: _Time | None = None


def read(stream: io.BufferedReader, origin: str) -> Iterator[tuple[int, Draft]]:
    """Each entry with its line's number. The first bad line raises a PairError that names it."""
    encoding = json.detect_encoding(stream.peek(4))
    text = io.TextIOWrapper(stream, encoding, errors="surrogateescape" if "utf-8" in encoding else "strict")
    try:
        for number in count(1):
            try:
                line = text.readline(LINE_CHARS + 1)
                if not line:
                    return
                if draft := _parse(line):
                    yield number, draft
            except UnicodeError as error:
                raise PairError(f"{origin}, from line {number} on: this is not {encoding.upper()} text.") from error
            except ValueError as error:
                raise PairError(f"{origin}, line {number}: {error}.") from error
    finally:
        # The stream is the caller's to close.
        if not stream.closed:
            text.detach()


def written(connection: sqlite3.Connection, family: int, *, everything: bool) -> Iterator[str]:
    """The lines of an export: the sessions, oldest first, if `everything` is wanted, and then the knowledge."""
    query = "SELECT shelf FROM recall_session WHERE project_id = ? ORDER BY first_at, shelf"
    shelves = connection.execute(query, (family,)).fetchall() if everything else []
    columns = ", ".join(f'"{name}"' for name in _FIELDS)
    keys = [to_camel(name) for name in _FIELDS]
    for slots in [*(shelf_slots(shelf) for (shelf,) in shelves), knowledge_slots(family)]:
        for row in connection.execute(f"SELECT {columns} FROM entry WHERE slot BETWEEN ? AND ? ORDER BY slot", slots):
            line = dict(zip(keys, row, strict=True))
            line["cites"] = json.loads(line["cites"])
            for key in ("at", "closedAt"):
                line[key] = line[key] and datetime.fromisoformat(line[key]).replace(tzinfo=UTC).isoformat()
            spelled = json.dumps({key: value for key, value in line.items() if value}, ensure_ascii=False)
            # Some readers take these for the end of a line.
            yield spelled.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def _parse(line: str) -> Draft | None:
    if len(line.removesuffix("\n")) > LINE_CHARS:
        raise ValueError(f"it is longer than {LINE_CHARS:,} characters")
    if not line.isascii() and _UNDECODED.search(line):
        raise ValueError("this is not UTF-8 text. Save the file as UTF-8")
    # Files that were joined have a byte-order mark at the start of each.
    line = line.lstrip("\ufeff").strip()
    if not line:
        return None
    if line.count("[") + line.count("{") > NESTING and _depth(line) > NESTING:
        raise ValueError(f"it is nested more than {NESTING} deep")
    try:
        data = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"this is not one JSON object ({error.msg.removesuffix(' at')}, column {error.colno})"
        ) from error
    if not isinstance(data, dict):
        raise ValueError("each line should be one JSON object, in braces")
    return _checked(data)


def _integer(digits: str) -> int:
    if len(digits) > _NAME_CHARS:
        raise ValueError(f"a number has more than {_NAME_CHARS} digits")
    return int(digits)


_DECODER = json.JSONDecoder(parse_int=_integer)


def _checked(data: dict[str, Any]) -> Draft:
    try:
        line = vars(_Line.model_validate(data))
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        raise ValueError(
            f'"{first["loc"][0]}"' + (" is missing" if first["type"] == "missing" else f": {reason}")
        ) from None
    for name in WORDED:
        if not isinstance(line[name], str) and (line[name] is not None or name == "text"):
            raise ValueError(f'"{name}" should be a string')
    if line["kind"] == "chat" and line["speaker"] is None:
        raise ValueError('a chat line needs a "speaker", which is "you" or "pair"')
    return Draft(**{**line, "cites": line["cites"] or ()})


def _depth(line: str) -> int:
    brackets = re.findall(r"[][{}]", _STRING.sub("", line))
    return max(accumulate(1 if bracket in "[{" else -1 for bracket in brackets), default=0)
