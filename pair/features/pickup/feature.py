"""What the pickup feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.pickup import away, greeting, handlers, triggers
from pair.features.pickup.forget import FORGET

FEATURE = Feature(
    routes=[greeting.routes, handlers.routes, away.routes],
    after=["goals", "runs"],
    forget=FORGET,
    triggers=[triggers.UNFINISHED_WORK],
)
