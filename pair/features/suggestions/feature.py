"""What the suggestions feature brings to the daemon."""

from pair.engine.contract.tools import RoleTool
from pair.engine.feature import Feature
from pair.features.suggestions import (
    answers_and_remarks,
    commands,
    driving,
    handlers,
    objections,
    ownership,
    previews,
    reports,
    review,
    trying_on_request,
)
from pair.features.suggestions.edit_tools import edit_tool, suggest_tool
from pair.features.suggestions.forget import FORGET
from pair.machines.suggestion import SUGGESTION

FEATURE = Feature(
    routes=[
        objections.routes,
        handlers.routes,
        ownership.routes,
        review.routes,
        commands.routes,
        previews.routes,
        answers_and_remarks.routes,
        driving.routes,
        trying_on_request.routes,
    ],
    machines=[SUGGESTION],
    after=["editor"],
    forget=FORGET,
    tools=[RoleTool("navigator", 40, suggest_tool), RoleTool("driver", 70, edit_tool)],
    gate_rules=[answers_and_remarks.FollowKeptFixes()],
    facts=reports.facts,
    view_items={"working": reports.in_working},
)
