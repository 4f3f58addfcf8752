"""What the editor feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.editor import handlers

FEATURE = Feature(routes=[handlers.routes], after=["sessions"])
