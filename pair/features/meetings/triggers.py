"""What Pair says unasked about a meeting, and the rule that it says nothing else during one."""

from datetime import timedelta
from typing import Literal

from pair.engine.contract.triggers import CardKind, Cause, GateRule, Trigger
from pair.engine.speech import say
from pair.engine.turn import Turn
from pair.features.meetings.wording import answers_to_notes, findings_of
from pair.features.recall.handlers import note_shown
from pair.models.database import Db
from pair.models.meeting import Meeting, running_meeting
from pair.models.remark import Moment

_OVER = "the meeting is over or off"


class _AboutMeeting(Cause, frozen=True):
    meeting: int

    card = CardKind("meeting", priority=8, lasts=timedelta(days=7), ends_with_moment=True)

    def still_holds(self, db: Db, project: int) -> bool:
        meeting = db.get(Meeting, self.meeting)
        return meeting is not None and meeting.state in ("near", "running")


class BriefOrNotes(_AboutMeeting, frozen=True):
    part: Literal["brief", "notes"]

    def hint(self, db: Db, prefix: str) -> str:
        has_findings = self.part == "notes" and findings_of(db, db.get_one(Meeting, self.meeting))
        return f"\n{answers_to_notes(prefix)}" if has_findings else ""

    def still_holds(self, db: Db, project: int) -> bool:
        if self.part == "brief":
            return super().still_holds(db, project)
        meeting = db.get(Meeting, self.meeting)
        return meeting is not None and bool(findings_of(db, meeting))

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        meeting = turn.db.get(Meeting, self.meeting)
        if meeting is None or meeting.state not in (("noted",) if self.part == "notes" else ("near", "running")):
            return _OVER
        return "you have seen it" if meeting.told_at else None

    def on_said(self, turn: Turn, moment: Moment) -> None:
        turn.db.get_one(Meeting, self.meeting).told_at = turn.now


class RecalledAnswer(_AboutMeeting, frozen=True):
    """The entries of memory that answer a question that someone asked in the meeting."""

    entries: list[str]

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        return None if self.still_holds(turn.db, moment.project_id) else _OVER

    def on_said(self, turn: Turn, moment: Moment) -> None:
        note_shown(turn, say(turn, moment.project_id, moment.words, "card"), self.entries)


MEETING_NEWS = Trigger(
    "meeting",
    "a meeting has its brief, a card or its notes",
    [BriefOrNotes, RecalledAnswer],
    lasts=timedelta(minutes=15),
    has_bar=False,
)


class SilenceInMeetings(GateRule):
    """During a meeting, only that meeting's own moments are said."""

    def holds_back(self, turn: Turn, moment: Moment) -> str | None:
        meeting, cause = running_meeting(turn.db, moment.project_id), turn.live.features.cause_of(moment)
        if meeting is None or (isinstance(cause, _AboutMeeting) and cause.meeting == meeting.id):
            return None
        return "the meeting"
