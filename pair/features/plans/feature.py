"""What the plans feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.plans import handlers, steps, triggers
from pair.features.plans.facts import facts
from pair.features.plans.forget import FORGET
from pair.features.plans.reports import VIEW_ITEMS
from pair.features.plans.status import fill_status
from pair.machines.plan import PLAN
from pair.machines.step import STEP

FEATURE = Feature(
    routes=[handlers.routes, steps.routes],
    machines=[PLAN, STEP],
    forget=FORGET,
    status=fill_status,
    triggers=[triggers.PLAN_NEWS],
    facts=facts,
    view_items=VIEW_ITEMS,
)
