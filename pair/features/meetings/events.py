"""The events of calendars and meetings."""

from pair.events import Event, InProject
from pair.features.meetings.occurrence import Agenda


class CalendarsChanged(Event):
    pass


class CalendarsRead(Event):
    """`agenda` is None when the reading itself failed, so that what was known still stands."""

    agenda: Agenda | None
    fault: str = ""


class AboutMeeting(InProject):
    meeting: int


class LineRecorded(AboutMeeting):
    """A chat line in a meeting, which is for the record and not for the Partner."""

    text: str


class TranscriptChanged(AboutMeeting):
    pass


class MeetingRead(AboutMeeting):
    """What was found in its record has been proposed."""


class MeetingStartAsked(InProject):
    """The user's `/meeting start`. It is an event so that the session which the command starts is there first."""

    title: str
    transcript: str | None
