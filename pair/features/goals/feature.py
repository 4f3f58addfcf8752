"""What the goals feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.goals import handlers
from pair.features.goals.facts import facts
from pair.features.goals.forget import FORGET
from pair.features.goals.reports import VIEW_ITEMS
from pair.machines.goal import GOAL

FEATURE = Feature(
    routes=[handlers.routes],
    machines=[GOAL],
    after=["sessions", "knowledge"],
    forget=FORGET,
    facts=facts,
    view_items=VIEW_ITEMS,
)
