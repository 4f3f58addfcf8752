"""The daemon's messages, as far as the chat reads them. docs/reference/protocol.md says what each field means."""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypedDict

from pair.place import PlaceJson

Role = Literal["heading", "done", "open", "first", "aside"]
ToDaemon = Mapping[str, object]


class CardRow(TypedDict, total=False):
    """What one line of a card leads to."""

    place: PlaceJson | None
    remark: int | None
    action: str | None


class Extras(TypedDict, total=False):
    """The optional fields of the protocol's `message`. One that is None is left out."""

    place: PlaceJson | None
    # The keys or commands that answer it, as one line to show.
    actions: str | None
    # What a card is about, and for each of its lines what it leads to.
    topic: str
    rows: Sequence[CardRow | None] | None
    # For a note, what each line of its text is.
    roles: Sequence[Role]
    # How long the editor shows it.
    seconds: float | None
    # The ids of the remark that it is, and of the suggestion that it shows.
    remark: int
    suggestion: int
    # The id of the answer whose whole text it is, or during which it was said.
    stream: int
    during: int


class Said(Extras, total=False):
    type: Literal["message"]
    id: int | None
    at: str
    speaker: str
    kind: str
    text: str
    # The chat's own marks on a line of the user's: that this chat sent it, and that it is not stored yet.
    own: bool
    pending: bool


class Command(TypedDict):
    name: str
    usage: str
    help: str
    choices: list[str]


class Project(TypedDict):
    name: str
    root: str
    private: NotRequired[list[str]]


class Welcome(TypedDict):
    type: Literal["welcome"]
    project: Project
    commands: list[Command]
    last: int


class Model(TypedDict):
    name: str
    state: str


class Status(TypedDict, total=False):
    type: Literal["status"]
    session: str | None
    goal: str | None
    step: str | None
    level: str | None
    role: str
    model: Model | None
    tests: str | None
    failing: int
    busy: str | None
    listening: str | None
    microphone: bool
    progress: str | None


class Item(TypedDict):
    mark: str
    text: str
    evidence: list[str]
    code: list[str]
    actions: list[str]
    place: PlaceJson | None


class Section(TypedDict):
    title: str
    items: list[Item]


class View(TypedDict):
    type: Literal["view"]
    name: str
    sections: list[Section]
    empty: str | None


class Verdict(TypedDict):
    type: Literal["verdict"]
    remark: int
    state: str
    label: str | None


class Delta(TypedDict):
    type: Literal["delta"]
    stream: int
    text: str


class Notice(TypedDict):
    # `lost` is the chat's own, for a connection that has failed.
    type: Literal["compose", "lost"]
    text: str


class Outcome(TypedDict, total=False):
    type: Literal["ack", "done", "error"]
    id: int | None
    code: str
    text: str
    # The chat's own: the line that an error is about.
    line: str | None


FromDaemon = Said | Welcome | Status | View | Verdict | Delta | Notice | Outcome
