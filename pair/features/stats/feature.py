"""What the stats feature brings to the daemon."""

from pair.engine.feature import Feature

FEATURE = Feature()
