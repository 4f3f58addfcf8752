"""Taking the chat lines during a meeting as its record."""

from pair.engine.turn import Turn
from pair.events import Event
from pair.features.meetings.events import LineRecorded
from pair.models.meeting import running_meeting


def claim_line(turn: Turn, project: int, text: str) -> Event | None:
    meeting = running_meeting(turn.db, project)
    return LineRecorded(project, meeting.id, text) if meeting else None
