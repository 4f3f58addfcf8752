"""In the status: the next step."""

from pair.engine.contract.status import Status
from pair.engine.turn import Turn
from pair.models.plan import AGREED, steps_of
from pair.models.session import live_session


def fill_status(turn: Turn, project: int, status: Status) -> None:
    session = live_session(turn.db, project)
    steps = steps_of(turn.db, [session.id], *AGREED) if session else []
    status.step = next((f"{step.position}/{len(steps)} {step.text}" for step in steps if step.state == "next"), None)
