"""The events of calendars and meetings."""

from dataclasses import dataclass

from pair.events import Event, InProject
from pair.features.meetings.occurrence import Agenda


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
class MeetingRead(AboutMeeting):
    """What was found in its record has been proposed."""


@dataclass(frozen=True)
class MeetingStartAsked(InProject):
    """The user's `/meeting start`. It is an event so that the session which the command starts is there first."""

    title: str
    transcript: str | None
