"""What the debrief feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.debrief import handlers, late_note
from pair.features.debrief.forget import FORGET
from pair.features.debrief.view_items import VIEW_ITEMS

FEATURE = Feature(
    routes=[handlers.routes, late_note.routes],
    after=["knowledge"],
    tasks=[late_note.LATE_NOTE],
    forget=FORGET,
    view_items=VIEW_ITEMS,
)
