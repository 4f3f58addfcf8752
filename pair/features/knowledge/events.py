"""The events by which a piece of knowledge is proposed and answered."""

from pair.events import InProject


class EntryProposed(InProject):
    """By another agent. It is no activity of the user's."""

    kind: str
    text: str
    reason: str | None


class EntryFound(InProject):
    """In a meeting's record, at the line that `source` cites. It too waits for the user's yes."""

    kind: str
    text: str
    meeting: int
    source: str
    quote: str


class ProposalAnswered(InProject):
    """Only a handler of the user's own command may emit this."""

    proposal: int
    accepted: bool
