"""Facts for the debrief: the steps that are done, and those left."""

from collections.abc import Iterator

from pair.engine.contract.facts import Covered
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.plan import steps_of


def facts(db: Db, covered: Covered) -> Iterator[Fact]:
    for step in steps_of(db, covered.sessions, "done"):
        yield Fact(kind="step_done", subject=step.text)
    for step in steps_of(db, [covered.session.id], "next", "open"):
        yield Fact(kind="step_open", subject=step.text)
