"""Routines in the Working and Memory views."""

from collections.abc import Iterator
from dataclasses import replace

from pair.engine.contract.views import Section, Viewing
from pair.features.routines.learning import routine_items


def in_working(view: Viewing) -> Iterator[Section]:
    proposed = routine_items(view.db, view.project, "proposed")
    yield Section("Needs you", 160, [replace(item, mark="?") for item in proposed])


def in_memory(view: Viewing) -> Iterator[Section]:
    yield Section("Routines", 300, routine_items(view.db, view.project))


VIEW_ITEMS = {"working": in_working, "memory": in_memory}
