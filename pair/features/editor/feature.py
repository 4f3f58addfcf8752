"""What the editor feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.editor import handlers
from pair.features.editor.reports import facts
from pair.features.editor.view_items import VIEW_ITEMS

FEATURE = Feature(routes=[handlers.routes], after=["sessions"], facts=facts, view_items=VIEW_ITEMS)
