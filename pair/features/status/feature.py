"""What the status feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.status import handlers

FEATURE = Feature(routes=[handlers.routes])
