"""The events by which promises and meetings hear of each other and of the rest."""

from dataclasses import dataclass
from typing import Literal

from pair.events import Event, InProject
from pair.features.meetings.occurrence import Agenda
from pair.features.promises.times import When


@dataclass(frozen=True)
class PromiseMade(InProject):
    """By the user's own `/promise`."""

    text: str
    phrase: str
    quote: str


@dataclass(frozen=True)
class PromiseFound(InProject):
    """In the chat or in a meeting. It is only proposed."""

    text: str
    phrase: str
    # None while the phrase is still to be read.
    when: When | None
    source: str
    quote: str
    owner: str = ""
    meeting: int | None = None


@dataclass(frozen=True)
class PromiseAnswered(InProject):
    """Only a handler of the user's own command may emit this."""

    promise: int
    answer: str
    # What follows the number: a time, or for `edit` also new words.
    rest: str = ""


@dataclass(frozen=True)
class TimeGiven(InProject):
    """A chat line that answers Pair's question of when."""

    promise: int
    text: str


@dataclass(frozen=True)
class CalendarsChanged(Event):
    pass


@dataclass(frozen=True)
class CalendarsRead(Event):
    """`agenda` is None when the reading itself failed, so that what was known still stands."""

    agenda: Agenda | None
    fault: str = ""


@dataclass(frozen=True)
class AboutMeeting(InProject):
    meeting: int


@dataclass(frozen=True)
class LineRecorded(AboutMeeting):
    """A chat line in a meeting, which is for the record and not for the Partner."""

    text: str


@dataclass(frozen=True)
class TranscriptChanged(AboutMeeting):
    pass


@dataclass(frozen=True)
class MeetingNeared(AboutMeeting):
    """It begins in five minutes or less."""


@dataclass(frozen=True)
class MeetingRead(AboutMeeting):
    """What was found in its record has been proposed."""


@dataclass(frozen=True)
class MeetingCommanded(InProject):
    """The user's `/meeting start`, `end`, `cancel` or `notes FILE`."""

    verb: Literal["start", "end", "cancel", "notes"]
    title: str = ""
    transcript: str | None = None
