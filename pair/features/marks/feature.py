"""What the marks feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.marks import failures, handlers

FEATURE = Feature(routes=[handlers.routes, failures.routes], after=["editor", "runs"])
