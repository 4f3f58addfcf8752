"""The `teardown` machine: removing a race's worktrees and processes before it leaves a round or stops.

Invariants:
- A race has at most one that is running, and while it does, no other result of its jobs counts.
- One that a restart cuts short runs again.
"""

from pair.engine.lifecycle import Edge, Lifecycle
from pair.models.race import Teardown, running_teardowns

TEARDOWN = Lifecycle(
    "teardown",
    Teardown,
    states={
        "running": "Its job is under way.",
        "done": "The race has moved on.",
        "replaced": "The user stopped the race meanwhile, and a new one does the work.",
    },
    edges=[Edge("finish", ["running"], "done"), Edge("replace", ["running"], "replaced")],
    current=running_teardowns,
)
