"""Promises in the Working and Memory views."""

from collections.abc import Iterator
from dataclasses import replace

from pair.engine.contract.views import Section, Viewing
from pair.features.promises.wording import due_items, item_of, promise_items
from pair.models.promise import promises_of


def in_working(view: Viewing) -> Iterator[Section]:
    proposed = promises_of(view.db, view.project, "proposed")
    yield Section("Needs you", 150, [replace(item_of(promise, view.now), mark="?") for promise in proposed])
    yield Section("Scheduled", 300, [replace(item, mark="○") for item in due_items(view.db, view.project, view.now)])


def in_memory(view: Viewing) -> Iterator[Section]:
    yield Section("Promises", 200, promise_items(view.db, view.project, view.now))


VIEW_ITEMS = {"working": in_working, "memory": in_memory}
