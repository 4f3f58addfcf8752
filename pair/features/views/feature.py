"""What the views feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.views import handlers

FEATURE = Feature(routes=[handlers.routes])
