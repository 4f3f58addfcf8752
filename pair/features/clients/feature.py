"""What the clients feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.clients import handlers

FEATURE = Feature(routes=[handlers.routes])
