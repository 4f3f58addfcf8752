"""What the meetings feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.meetings import calendar_handlers, commands, handlers, record, reports, sources, triggers
from pair.features.meetings.forget import FORGET
from pair.machines.meeting import MEETING

FEATURE = Feature(
    routes=[calendar_handlers.routes, handlers.routes, commands.routes, record.routes],
    machines=[MEETING],
    sources=[sources.calendars_and_transcripts],
    after=["sessions"],
    forget=FORGET,
    claim_line=record.claim_line,
    triggers=[triggers.MEETING_NEWS],
    gate_rules=[triggers.SilenceInMeetings()],
    view_items={"working": reports.in_working},
)
