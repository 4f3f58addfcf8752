"""What the `failure` machine does on its edges, and the events that move it."""

from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.alerts.events import WentRed
from pair.features.alerts.failure_triggers import FAILED_COMMAND, STALL
from pair.features.alerts.red_runs import offer_about
from pair.machines.failure import FAILURE
from pair.models.remark import Failure
from pair.models.run import Run

routes = Routes()


@FAILURE.action
def offer_failed_command(failure: Failure, turn: Turn) -> None:
    run = turn.db.get_one(Run, failure.run_id)
    offer_about(turn, run, FAILED_COMMAND, "{command} failed while you looked elsewhere: {what}{where}.")


@FAILURE.action
def offer_stall(failure: Failure, turn: Turn) -> None:
    run = turn.db.get_one(Run, failure.run_id)
    offer_about(turn, run, STALL, "{what} still fails{where}, and nothing has moved for 90 s.")


@routes.on(WentRed)
def watch(turn: Turn, event: WentRed) -> None:
    FAILURE.create(
        turn,
        Failure(project_id=event.project, session_id=event.session, run_id=event.run, at=turn.now, unseen=event.unseen),
    )
