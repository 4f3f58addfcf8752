"""What the pickup feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.pickup import away, first_step, greeting, reports, triggers
from pair.features.pickup.forget import FORGET

FEATURE = Feature(
    routes=[greeting.routes, first_step.routes, away.routes],
    after=["goals", "runs"],
    forget=FORGET,
    triggers=[triggers.UNFINISHED_WORK],
    view_items={"now": reports.in_now},
)
