"""What the plans feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.plans import handlers, reports, steps, triggers
from pair.features.plans.forget import FORGET
from pair.machines.plan import PLAN
from pair.machines.step import STEP

FEATURE = Feature(
    routes=[handlers.routes, steps.routes],
    machines=[PLAN, STEP],
    forget=FORGET,
    status=reports.fill_status,
    triggers=[triggers.PLAN_NEWS],
    facts=reports.facts,
    view_items={"now": reports.in_now},
)
