"""Facts for the debrief: the goal."""

from collections.abc import Iterator

from pair.engine.contract.facts import Covered
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.session import goal_of


def facts(db: Db, covered: Covered) -> Iterator[Fact]:
    if goal := goal_of(db, covered.session).text:
        yield Fact(kind="goal", subject=goal)
