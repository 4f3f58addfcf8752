"""The replay script: JSON Lines, read and checked whole before anything is played."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from pair.errors import PairError
from pair.limits import REPLAY_BYTES

T = TypeVar("T")


def _inside_project(file: str) -> str:
    path = PurePosixPath(file)
    leaves = path.is_absolute() or {"..", ".git"} & {part.lower() for part in path.parts}
    if leaves or not path.parts or re.search("[\0\ud800-\udfff]", file):
        raise ValueError(f"{file!r} is not a file inside the project")
    return str(path)


def _local_time(text: object) -> datetime:
    try:
        at = datetime.fromisoformat(str(text).strip().upper()).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time such as 2026-10-20T09:00:00") from None
    if not 1971 <= at.year < 2200:
        raise ValueError(f"{text!r} is not between 1971 and 2199")
    return at


File = Annotated[str, AfterValidator(_inside_project)]
Branch = Annotated[str, Field(pattern=r"^[^-\x00][^\x00]*$")]
LineNumber = Annotated[int, Field(ge=1, le=1_000_000)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Header(_Strict):
    project: str = Field(pattern=r"^[^/\x00]*[^/.\x00][^/\x00]*$", max_length=100)
    branch: Branch = "main"
    files: dict[File, str] = {}
    config: dict[str, Any] = {}


class _Step(_Strict):
    at: Annotated[datetime, BeforeValidator(_local_time)]


class Open(_Step):
    do: Literal["open"]
    client: Literal["nvim", "chat"]
    file: File | None = None
    purpose: Literal["edit", "git", "diff", "pager"] = "edit"


class Close(_Step):
    do: Literal["close"]
    client: Literal["nvim", "chat"]


class Move(_Step):
    do: Literal["move"]
    file: File
    line: LineNumber


class Edit(_Step):
    do: Literal["edit"]
    file: File
    line: LineNumber
    text: str
    insert: bool = False


class Save(_Step):
    do: Literal["save"]
    file: File


class Run(_Step):
    do: Literal["run"]
    command: str
    exit: int = Field(ge=-255, le=255)
    output: str | None = ""
    hidden: bool = False
    seconds: float = Field(0, ge=0, le=10**6)
    route: Literal["run", "terminal", "make", "bang"] = "run"
    folder: File | None = None
    shell: Literal["", "sh", "bash", "zsh", "fish"] = ""


class Start(_Step):
    """A command begins, and runs until the next `run`."""

    do: Literal["start"]
    command: str


class AgentStep(_Step):
    """What a coding agent does. A `call` runs a command, or edits `files`, or runs one that writes them."""

    do: Literal["agent"]
    agent: Literal["claude", "codex", "gemini", "opencode"] = "claude"
    stage: Literal["start", "prompt", "call", "stop"] = "call"
    command: str = ""
    exit: int = Field(0, ge=-255, le=255)
    output: str = ""
    files: dict[File, str | None] = {}


class Commit(_Step):
    do: Literal["commit"]
    message: str = Field(pattern=r"^[^\x00]+$")
    amend: bool = False


class Uncommit(_Step):
    do: Literal["uncommit"]


class Words(_Step):
    do: Literal["say", "ex"]
    text: str
    # It is typed at once, while the work of the lines before it is still under way.
    meanwhile: bool = False


class Switch(_Step):
    do: Literal["switch"]
    branch: Branch


class Write(_Step):
    do: Literal["write"]
    file: File
    text: str | None


class Diagnose(_Step):
    do: Literal["diagnostic"]
    file: File
    line: LineNumber
    text: str | None


class Pause(_Step):
    do: Literal["restart", "wait", "sleep"]


Step = (
    Open
    | Close
    | Move
    | Edit
    | Save
    | Start
    | Run
    | AgentStep
    | Commit
    | Uncommit
    | Words
    | Switch
    | Write
    | Diagnose
    | Pause
)
_STEP: TypeAdapter[Step] = TypeAdapter(Annotated[Step, Field(discriminator="do")])


@dataclass(frozen=True)
class Script:
    name: str
    header: Header
    # Each with its line number.
    steps: list[tuple[int, Step]]


def parse(raw: bytes, name: str) -> Script:
    if len(raw) > REPLAY_BYTES:
        raise PairError(f"{name} is larger than {REPLAY_BYTES // 2**20} MB, the most that a script may be.")
    lines = _objects(raw, name)
    number, first = next(lines, (1, None))
    if first is None or "do" in first:
        raise PairError(f'{name}, line {number}: the first line describes the project, as in {{"project": "hookd"}}.')
    header = _checked(TypeAdapter(Header), first, f"{name}, line {number}")
    steps: list[tuple[int, Step]] = []
    for number, data in lines:
        step = _checked(_STEP, data, f"{name}, line {number}")
        if steps and step.at < steps[-1][1].at:
            raise PairError(f'{name}, line {number}: "at" is earlier than that of the line before.')
        steps.append((number, step))
    return Script(name, header, steps)


def _objects(raw: bytes, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        source = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        number = len(error.object[: error.end].splitlines())
        raise PairError(f"{name}, line {number}: this is not UTF-8 text.") from error
    for number, text in enumerate(map(str.strip, re.split(r"\r\n?|\n", source)), 1):
        try:
            data = json.loads(text) if text else None
        except (ValueError, RecursionError) as error:
            raise PairError(
                f"{name}, line {number}: this is not JSON ({getattr(error, 'msg', 'too deep')})."
            ) from error
        if text and not isinstance(data, dict):
            raise PairError(f"{name}, line {number}: each line is one JSON object.")
        if data is not None:
            yield number, data


def _checked(shape: TypeAdapter[T], data: dict[str, Any], where: str) -> T:
    try:
        return shape.validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        field = next((str(part) for part in first["loc"] if part != data.get("do")), "do")
        known = first.get("ctx", {}).get("expected_tags")
        reasons = {
            "union_tag_not_found": '"do" is missing',
            "union_tag_invalid": f"there is no {data.get('do')!r} to do; there are {known}",
            "missing": f'"{field}" is missing',
            "extra_forbidden": f'there is no field "{field}" here',
            "string_pattern_mismatch": f'"{field}" cannot be {first["input"]!r}',
        }
        reason = reasons.get(first["type"], f'"{field}": {first["msg"].removeprefix("Value error, ")}')
        raise PairError(f"{where}: {reason}.") from error
