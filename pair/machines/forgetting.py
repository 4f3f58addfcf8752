"""The `forgetting` machine: from deleted rows to a data folder that holds none of their bytes.

Invariants:
- Its row is written in the transaction that deletes, so a crash cannot leave the bytes behind for good.
- Pair says that something is forgotten only when the bytes are gone. Until then it keeps trying.
"""

from datetime import datetime, timedelta

from pair import events, paths
from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.features.knowledge.events import RowsForgotten
from pair.features.recall.jobs import Scrub, Scrubbed
from pair.models.knowledge import Forgetting, pending_forgettings

_RETRY = timedelta(minutes=10)

routes = Routes()


def worth_another_try(forgetting: Forgetting, turn: Turn) -> datetime:
    """10 minutes after the last try began"""
    return (forgetting.attempted_at or turn.clock) + _RETRY


def scrub(forgetting: Forgetting, turn: Turn) -> None:
    forgetting.attempted_at = turn.clock
    job = Scrub(forgetting.project_id, forgetting.id, turn.live.data / paths.DATABASE)
    turn.start(f"forgetting:{forgetting.id}", forgetting.project_id, job)


def confirm(forgetting: Forgetting, turn: Turn) -> None:
    reply(turn, forgetting.project_id, forgetting.summary)


FORGETTING = Lifecycle(
    "forgetting",
    Forgetting,
    states={
        "deleted": "The rows are gone, and the files are being rewritten without them.",
        "scrubbed": "The bytes are gone too.",
    },
    edges=[Edge("scrub", ["deleted"], None, then=scrub), Edge("finish", ["deleted"], "scrubbed", then=confirm)],
    timeouts=[Timeout("scrub", ["deleted"], worth_another_try)],
    current=pending_forgettings,
)


@routes.on(RowsForgotten)
def begin(turn: Turn, event: RowsForgotten) -> None:
    FORGETTING.fire(turn, FORGETTING.create(turn, Forgetting(project_id=event.project, summary=event.summary)), "scrub")


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for forgetting in pending_forgettings(turn.db):
        FORGETTING.fire(turn, forgetting, "scrub")


@routes.on(Scrubbed)
def finish(turn: Turn, event: Scrubbed) -> None:
    """Pair's own retries fail quietly."""
    if not event.fault:
        FORGETTING.fire(turn, turn.db.get_one(Forgetting, event.forgetting), "finish")
    elif turn.client:
        reply(turn, event.project, f"{event.fault} Pair tries again in 10 minutes.", "error")
