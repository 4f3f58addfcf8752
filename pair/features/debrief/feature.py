"""What the debrief feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.debrief import branch_notes, handlers, own_step
from pair.features.debrief.forget import FORGET
from pair.features.debrief.view_items import VIEW_ITEMS

FEATURE = Feature(
    routes=[handlers.routes, own_step.routes, branch_notes.routes],
    after=["knowledge"],
    forget=FORGET,
    view_items=VIEW_ITEMS,
)
