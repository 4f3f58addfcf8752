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
    """What was `found` in its record has been proposed, unless Pair had it already."""

    found: tuple[str, ...] = ()


class MeetingStartAsked(InProject):
    """The user's `/meeting start`. It is an event so that the session which the command starts is there first."""

    title: str
    transcript: str | None


class ListenAsked(AboutMeeting):
    """The user's `/meeting listen`."""


class LinesHeard(AboutMeeting):
    """Words from its audio, masked, each with its time."""

    origin: str
    lines: tuple[tuple[str, str], ...]


class AudioDue(AboutMeeting):
    """It is over, or the listening to it is. The notes of one that is over wait for `Transcribed`."""


class AudioUnwanted(AboutMeeting):
    """It was called off."""


class Transcribed(AboutMeeting):
    """No more words will come from its audio."""
