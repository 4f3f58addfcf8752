"""What a client may send, as docs/reference/protocol.md describes it. Nothing else gets past the socket."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from pair import limits
from pair.errors import PairError

Number = Annotated[int, Field(ge=0, lt=2**53)]
LineNumber = Annotated[int, Field(ge=1, lt=2**31)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
# Given as text, the pattern would load pydantic's own regex engine, which nothing else in the daemon needs.
AbsolutePath = Annotated[str, Field(pattern=re.compile(r"^/[^\x00]*$"), max_length=4096)]


class BadMessageError(PairError):
    def __init__(self, reason: str, request: int | None = None) -> None:
        super().__init__(f"Bad message: {reason}.")
        self.request = request


class Request(BaseModel):
    id: Number | None = None


class Resume(BaseModel):
    first: Number | None = None
    last: Number | None = None


class Hello(Request):
    type: Literal["hello"]
    protocol: int
    client: Literal["nvim", "chat", "cli"]
    cwd: AbsolutePath | None = None
    file: AbsolutePath | None = None
    purpose: Literal["edit", "git", "diff", "pager", "quit"] = "edit"
    # The user's environment, for the programs that they ask Pair to start. It stays in memory.
    env: dict[str, str] | None = Field(None, repr=False)
    sender: str | None = Field(None, max_length=64)
    # Lua writes an empty table as a list.
    resume: Annotated[Resume, BeforeValidator(lambda value: value or {})] | None = None


class Line(Request):
    type: Literal["line", "command"]
    text: str
    file: AbsolutePath | None = None
    range: tuple[LineNumber, LineNumber] | None = None
    suggestion: Number | None = None


class Stop(Request):
    type: Literal["stop"]


class Activity(Request):
    type: Literal["activity"]
    kind: Literal["key", "typing", "scroll", "search"] = "key"
    insert: bool = False


class AboutFile(Request):
    file: AbsolutePath


class Cursor(AboutFile):
    type: Literal["cursor"]
    line: LineNumber
    moved: bool = True


class Buffer(AboutFile):
    type: Literal["buffer", "unload", "save"]


class Text(AboutFile):
    type: Literal["text"]
    lines: list[str]
    modified: bool = True


class Hunk(BaseModel):
    first: LineNumber
    removed: Count
    added: Count
    lines: list[str] | None = None


class Edit(AboutFile):
    type: Literal["edit"]
    hunks: list[Hunk] = Field(max_length=10_000)
    by: Literal["user", "other"] = "user"
    suggestion: Number | None = None


class Unapplied(Request):
    type: Literal["unapplied"]
    suggestion: Number
    reason: Literal["changed", "locked", "interrupted"]


class Keep(Request):
    type: Literal["keep"]
    suggestion: Number
    lines: list[str] = Field(min_length=1)


class Goto(AboutFile):
    type: Literal["goto"]
    line: LineNumber
    remark: Number | None = None


class Diagnostic(BaseModel):
    line: LineNumber
    text: str


class Diagnostics(AboutFile):
    type: Literal["diagnostics"]
    errors: list[Diagnostic]


class RunStarted(Request):
    type: Literal["run_started"]
    command: str
    cwd: AbsolutePath | None = None


class Output(Request):
    type: Literal["output"]
    command: str
    cwd: AbsolutePath | None = None
    text: str
    hidden: bool = False
    in_shell: bool = False


class Run(Request):
    type: Literal["run"]
    command: str
    exit: int | None = Field(None, gt=-(2**31), lt=2**31)
    cwd: AbsolutePath | None = None
    output: str | None = None
    seconds: float | None = Field(None, ge=0, lt=10**9)
    route: Literal["run", "terminal", "make", "bang", "task", "neotest"] = "run"
    shell: str = Field("", pattern=r"^[\w.-]*$", max_length=255)
    hidden: bool = False


class AgentEdit(BaseModel):
    file: str = Field(max_length=4096)
    original: str | None = None
    replaced: list[tuple[str, str]] = []


class Agent(Request):
    type: Literal["agent"]
    agent: str = Field(pattern=re.compile(r"^[a-z][a-z0-9-]{0,19}\Z"))
    session: str = Field("", max_length=100)
    stage: Literal["start", "prompt", "before", "after", "stop"]
    cwd: AbsolutePath
    command: str = Field("", max_length=limits.CHAT_LINE_CHARS)
    exit: int | None = Field(None, gt=-(2**31), lt=2**31)
    output: str | None = None
    seconds: float | None = Field(None, ge=0, lt=10**9)
    edits: list[AgentEdit] = Field([], max_length=limits.AGENT_EDITS)


class Rate(Request):
    type: Literal["rate"]
    remark: Number
    verdict: Literal["useful", "noise"]


class Propose(Request):
    type: Literal["propose"]
    kind: Literal["decision", "rejection", "constraint", "convention", "question"]
    text: str
    reason: str | None = None


class View(Request):
    type: Literal["view"]
    name: Literal["now", "working", "memory"] | None = None


Message = (
    Propose
    | Hello
    | Line
    | Stop
    | Activity
    | Cursor
    | Buffer
    | Text
    | Edit
    | Unapplied
    | Keep
    | Goto
    | Diagnostics
    | RunStarted
    | Output
    | Run
    | Agent
    | Rate
    | View
)
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def parse(raw: bytes) -> Message:
    try:
        # Neovim passes on whatever bytes a buffer holds.
        data: Any = from_json(raw.decode(errors="replace"))
    except ValueError as error:
        raise BadMessageError(f"it is not JSON ({error})") from error
    if not isinstance(data, dict):
        raise BadMessageError("it is not a JSON object")
    try:
        return _MESSAGE.validate_python({key: value for key, value in data.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        wanted = "an absolute path" if field.endswith(("file", "cwd")) else "a short name with no spaces"
        reasons = {
            "union_tag_not_found": 'it has no "type"',
            "union_tag_invalid": f"there is no type {ascii(data.get('type'))[:60]}",
            "string_pattern_mismatch": f"{field} should be {wanted}",
        }
        reason = reasons.get(first["type"], f"{field}: {first['msg']}")
        raise BadMessageError(reason, data["id"] if type(data.get("id")) is int else None) from error
