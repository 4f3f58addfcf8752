"""What the runs feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.runs import checks, handlers, on_save, reports, rerun, testing
from pair.features.runs.forget import FORGET

FEATURE = Feature(
    routes=[handlers.routes, checks.routes, on_save.routes, rerun.routes, testing.routes],
    triggers=[testing.TEST_ON_SAVE],
    after=["sessions"],
    forget=FORGET,
    status=reports.fill_status,
    facts=reports.facts,
    view_items={"now": reports.in_now},
)
