"""What the forgetting feature brings to the daemon."""

from pair.engine.feature import Feature
from pair.features.forgetting import commands, copies, scrubbing
from pair.machines.forgetting import FORGETTING

FEATURE = Feature(routes=[commands.routes, copies.routes, scrubbing.routes], machines=[FORGETTING])
