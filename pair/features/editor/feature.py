"""What the editor feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.editor import diagnostics, handlers, reports

FEATURE = Feature(
    routes=[handlers.routes, diagnostics.routes],
    after=["sessions"],
    facts=reports.facts,
    view_items={"now": reports.in_now},
)
