"""What the `forgetting` machine does on its edges, and the events that move it."""

from dataclasses import dataclass

from pair import events, paths
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.events import InProject
from pair.features.forgetting.jobs import Scrub, Scrubbed
from pair.machines.forgetting import FORGETTING
from pair.models.knowledge import Forgetting, pending_forgettings

routes = Routes()


@dataclass(frozen=True)
class RowsForgotten(InProject):
    summary: str


@FORGETTING.action
def scrub(forgetting: Forgetting, turn: Turn) -> None:
    forgetting.attempted_at = turn.clock
    job = Scrub(forgetting.project_id, forgetting.id, turn.live.data / paths.DATABASE)
    turn.start(f"forgetting:{forgetting.id}", forgetting.project_id, job)


@FORGETTING.action
def confirm(forgetting: Forgetting, turn: Turn) -> None:
    reply(turn, forgetting.project_id, forgetting.summary)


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
