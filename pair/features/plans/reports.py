"""The plan's steps, for the Now view, the status and the debrief."""

from collections.abc import Iterator

from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.status import Status
from pair.engine.contract.views import Item, Section, Viewing
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.plan import AGREED, steps_of
from pair.models.session import live_session


def in_now(view: Viewing) -> Iterator[Section]:
    live = live_session(view.db, view.project)
    steps = steps_of(view.db, [live.id], *AGREED) if live else []
    for step in steps:
        text, done = f"{step.position}/{len(steps)} {step.text}", f"plan done {step.position}"
        if step.state == "next":
            yield Section("Step", 200, [Item(text, actions=(done, "plan edit"), mark="→")])
        elif step.state == "open":
            yield Section("Unfinished", 530, [Item(text, actions=(done,), mark="○")])


def fill_status(turn: Turn, project: int, status: Status) -> None:
    session = live_session(turn.db, project)
    steps = steps_of(turn.db, [session.id], *AGREED) if session else []
    status.step = next((f"{step.position}/{len(steps)} {step.text}" for step in steps if step.state == "next"), None)


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    for step in steps_of(db, covered.sessions, "done"):
        yield Fact(kind="step_done", subject=step.text)
    for step in steps_of(db, [covered.session.id], "next", "open"):
        yield Fact(kind="step_open", subject=step.text)
