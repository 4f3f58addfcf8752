"""What the hindsight feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.hindsight import attempts, history, seen_before
from pair.features.hindsight.forget import FORGET

FEATURE = Feature(
    routes=[attempts.routes, seen_before.routes, history.routes],
    triggers=[seen_before.SEEN_BEFORE],
    forget=FORGET,
    after=["runs", "changes"],
)
