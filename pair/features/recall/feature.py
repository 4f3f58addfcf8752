"""What the recall feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.recall import handlers

FEATURE = Feature(routes=[handlers.routes])
