"""What the checking feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.checking import handlers

FEATURE = Feature(routes=[handlers.routes], after=["partner"])
