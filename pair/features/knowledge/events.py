"""The events by which recall, knowledge and forgetting hear of each other and of the rest."""

from dataclasses import dataclass

from pair.events import InProject, InSession


@dataclass(frozen=True)
class NoteRewritten(InSession):
    pass


@dataclass(frozen=True)
class EntriesAdded(InProject):
    pass


@dataclass(frozen=True)
class EntryStated(InProject):
    """The user typed a piece of knowledge, or said yes to one. `quote` is where it came from."""

    kind: str
    text: str
    quote: str
    reason: str | None = None
    replaces: int | None = None


@dataclass(frozen=True)
class EntryProposed(InProject):
    """By another agent. It is no activity of the user's."""

    kind: str
    text: str
    reason: str | None


@dataclass(frozen=True)
class EntryFound(InProject):
    """In a meeting's record, at the line that `source` cites. It too waits for the user's yes."""

    kind: str
    text: str
    meeting: int
    source: str
    quote: str


@dataclass(frozen=True)
class ProposalAnswered(InProject):
    """Only a handler of the user's own command may emit this."""

    proposal: int
    accepted: bool


@dataclass(frozen=True)
class GreetingDue(InSession):
    """The ending that its greeting waited for has been forgotten."""


@dataclass(frozen=True)
class RowsForgotten(InProject):
    summary: str
