"""What the goals feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.goals import handlers, reports
from pair.features.goals.forget import FORGET
from pair.machines.goal import GOAL

FEATURE = Feature(
    routes=[handlers.routes],
    machines=[GOAL],
    after=["sessions", "knowledge"],
    forget=FORGET,
    facts=reports.facts,
    view_items={"now": reports.in_now},
)
