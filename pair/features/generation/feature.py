"""What the generation feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.generation import handlers
from pair.features.generation.reports import Generated

FEATURE = Feature(routes=[handlers.routes], after=["suggestions"], tasks=[handlers.GEN], stats={"gen": Generated})
