"""What the pickup feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.pickup import away, back, first_step, greeting, reading, reports, resume, trail, triggers
from pair.features.pickup.forget import FORGET

FEATURE = Feature(
    routes=[greeting.routes, first_step.routes, away.routes, trail.routes, back.routes, resume.routes, reading.routes],
    after=["goals", "runs"],
    forget=FORGET,
    triggers=[triggers.UNFINISHED_WORK],
    view_items={"now": reports.in_now, "back": back.sections},
    status=back.fill_status,
)
