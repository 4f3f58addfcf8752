"""What the ledger feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.ledger import handlers

FEATURE = Feature(routes=[handlers.routes])
