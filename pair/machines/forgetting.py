"""The `forgetting` machine: from deleted rows to a data folder that holds none of their bytes.

Invariants:
- Its row is written in the transaction that deletes, so a crash cannot leave the bytes behind for good.
- Pair says that something is forgotten only when the bytes are gone. Until then it keeps trying.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.knowledge import Forgetting, pending_forgettings

_RETRY = timedelta(minutes=10)


def worth_another_try(forgetting: Forgetting, turn: Turn) -> datetime:
    """10 minutes after the last try began"""
    return (forgetting.attempted_at or turn.clock) + _RETRY


FORGETTING = Lifecycle(
    "forgetting",
    Forgetting,
    states={
        "deleted": "The rows are gone, and the files are being rewritten without them.",
        "scrubbed": "The bytes are gone too.",
    },
    edges=[Edge("scrub", ["deleted"], None, then="scrub"), Edge("finish", ["deleted"], "scrubbed", then="confirm")],
    timeouts=[Timeout("scrub", ["deleted"], worth_another_try)],
    current=pending_forgettings,
)
