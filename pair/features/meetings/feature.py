"""What the meetings feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.meetings import calendar_handlers, commands, handlers, record, sources, triggers
from pair.features.meetings.forget import FORGET
from pair.features.meetings.reports import VIEW_ITEMS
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
    view_items=VIEW_ITEMS,
)
