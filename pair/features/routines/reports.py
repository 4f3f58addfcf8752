"""Routines in the Working and Memory views."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
from pair.features.routines.learning import actions_of, origin_of, spelled
from pair.models.database import Db
from pair.models.routine import routines_of


def routine_items(db: Db, project: int, *states: str, mark: str = "·") -> Iterator[Item]:
    for routine in routines_of(db, project, *states):
        text = f"{routine.name} ({routine.state}): {', then '.join(map(spelled, routine.invocations))}"
        yield Item(text, origin_of(routine), actions_of(routine), mark=mark)


def in_working(view: Viewing) -> Iterator[Section]:
    yield Section("Needs you", 160, list(routine_items(view.db, view.project, "proposed", mark="?")))


def in_memory(view: Viewing) -> Iterator[Section]:
    yield Section("Routines", 300, list(routine_items(view.db, view.project)))
