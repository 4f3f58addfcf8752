"""What the investigations feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.investigations import handlers, reports
from pair.features.investigations.forget import FORGET

FEATURE = Feature(
    routes=[handlers.routes], after=["remarks"], tasks=[handlers.INVESTIGATION], facts=reports.facts, forget=FORGET
)
