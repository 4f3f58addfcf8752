"""What follows the deletion: striking the copies, overwriting the bytes, and trying again until that works."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from pair import events, paths
from pair.engine.routes import Routes
from pair.engine.speech import reply
from pair.engine.turn import Turn
from pair.events import InProject
from pair.features.forgetting.copies import CopiesSearched, ScrubFailed, StrikeCopies
from pair.jobs.call import Call
from pair.machines.forgetting import FORGETTING
from pair.models.knowledge import Forgetting, family_of, members_of, pending_forgettings
from pair.models.strike import pending_strikes
from pair.search import deleting, store

routes = Routes()


class Scrubbed(InProject):
    forgetting: int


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
    key, project, file = f"forgetting:{forgetting.id}", forgetting.project_id, turn.live.data / paths.DATABASE
    if strikes := [pending.strike for pending in pending_strikes(turn.db, forgetting.id)]:
        origin = store.own_prefix(turn.db, family_of(turn.db, project))
        turn.start(key, project, StrikeCopies(project, forgetting.id, strikes, origin, file))
    else:
        work = partial(overwrite_bytes, project, forgetting.id, file)
        turn.start(key, project, Call(work, "card", partial(ScrubFailed, project)))


@FORGETTING.action
def confirm(forgetting: Forgetting, turn: Turn) -> None:
    reply(turn, forgetting.project_id, forgetting.summary)


@routes.on(events.Started)
def resume(turn: Turn, event: events.Started) -> None:
    for forgetting in pending_forgettings(turn.db):
        FORGETTING.fire(turn, forgetting, "scrub")


@routes.on(CopiesSearched)
def go_on(turn: Turn, event: CopiesSearched) -> None:
    if event.found_any:
        for member in members_of(turn.db, family_of(turn.db, event.project)):
            # An answer that was asked for since the deletion may have been shown a copy.
            turn.emit(events.StopAsked(member))
            turn.emit_last(events.Changed(member))
    else:
        for pending in pending_strikes(turn.db, event.forgetting):
            turn.db.delete(pending)
    FORGETTING.fire(turn, turn.db.get_one(Forgetting, event.forgetting), "scrub")


@routes.on(Scrubbed)
def finish(turn: Turn, event: Scrubbed) -> None:
    FORGETTING.fire(turn, turn.db.get_one(Forgetting, event.forgetting), "finish")


@routes.on(ScrubFailed)
def report_failure(turn: Turn, event: ScrubFailed) -> None:
    """Pair's own retries fail quietly."""
    if turn.client:
        reply(turn, event.project, f"{event.reason} Pair tries again in 10 minutes.", "error")
