"""What the alerts feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.alerts import failure_triggers, new_code, red_runs
from pair.machines.failure import FAILURE

FEATURE = Feature(
    routes=[red_runs.routes, new_code.routes],
    machines=[FAILURE],
    after=["runs", "editor"],
    triggers=[*failure_triggers.ALL, new_code.NEW_CODE_DIAGNOSTIC, new_code.DRIFT],
)
