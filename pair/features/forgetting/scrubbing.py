"""Overwriting the bytes of forgotten rows in the database and the logs, and trying again until that works."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from pair import events, paths
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.events import InProject
from pair.jobs.call import Call
from pair.machines.forgetting import FORGETTING
from pair.models.knowledge import Forgetting, pending_forgettings
from pair.search import deleting

routes = Routes()


class Scrubbed(InProject):
    forgetting: int
    fault: str = ""


def overwrite_bytes(project: int, forgetting: int, database: Path) -> Scrubbed:
    deleting.scrub(database)
    # An error in the log may quote what the user typed.
    for log in database.parent.glob(f"{paths.log_file().name}*"):
        with suppress(FileNotFoundError):
            os.truncate(log, 0)
    return Scrubbed(project, forgetting)


@FORGETTING.action
def scrub(forgetting: Forgetting, turn: Turn) -> None:
    forgetting.attempted_at = turn.clock
    project = forgetting.project_id
    work = partial(overwrite_bytes, project, forgetting.id, turn.live.data / paths.DATABASE)
    turn.start(f"forgetting:{forgetting.id}", project, Call(work, "card", partial(Scrubbed, project, forgetting.id)))


@FORGETTING.action
def confirm(forgetting: Forgetting, turn: Turn) -> None:
    reply(turn, forgetting.project_id, forgetting.summary)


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
