"""What the partner feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.partner import answers, approvals, context_commands, reports, role_commands, tool_handlers
from pair.features.partner.roles import TOOLS
from pair.machines.answer import ANSWER
from pair.machines.approval import APPROVAL

FEATURE = Feature(
    routes=[answers.routes, context_commands.routes, role_commands.routes, tool_handlers.routes, approvals.routes],
    machines=[ANSWER, APPROVAL],
    after=["sessions"],
    tools=TOOLS,
    how_to_answer=approvals.how_to_answer,
    status=reports.fill_status,
    facts=reports.facts,
    view_items={"working": reports.in_working},
)
