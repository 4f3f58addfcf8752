"""What the editor feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.editor import handlers, reports

FEATURE = Feature(routes=[handlers.routes], after=["sessions"], facts=reports.facts, view_items={"now": reports.in_now})
