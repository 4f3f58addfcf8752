"""What the runs feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.runs import checks, handlers, on_save
from pair.features.runs.forget import FORGET
from pair.features.runs.reports import facts
from pair.features.runs.status import fill_status
from pair.features.runs.view_items import VIEW_ITEMS

FEATURE = Feature(
    routes=[handlers.routes, checks.routes, on_save.routes],
    after=["sessions"],
    forget=FORGET,
    status=fill_status,
    facts=facts,
    view_items=VIEW_ITEMS,
)
