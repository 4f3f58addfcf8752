"""In the status: whether the tests pass."""

from pair.engine.contract.status import Status
from pair.engine.turn import Turn
from pair.models.run import Run, latest_runs, red_checks, unnamed_red_tests
from pair.models.session import live_session


def fill_status(turn: Turn, project: int, status: Status) -> None:
    if session := live_session(turn.db, project):
        status.failing = len(red_checks(turn.db, session.id)) + unnamed_red_tests(turn.db, session.id)
        if status.failing:
            status.tests = "red"
        elif latest_runs(turn.db, session.id, 1, Run.kind != "other", Run.result == "green", Run.complete):
            status.tests = "green"
