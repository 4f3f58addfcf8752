"""What the model_use feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.model_use import choosing, counting
from pair.features.model_use.reports import UsageReport

FEATURE = Feature(routes=[choosing.routes, counting.routes], stats={"usage": UsageReport})
