"""What the chat feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.chat import handlers

FEATURE = Feature(routes=[handlers.routes], after=["cards"])
