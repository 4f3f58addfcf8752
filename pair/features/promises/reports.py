"""Promises in the Working and Memory views."""

from collections.abc import Iterator

from pair.engine.contract.views import Section, Viewing
from pair.features.promises.wording import due_soon, item_of
from pair.models.promise import open_promises, promises_of


def in_working(view: Viewing) -> Iterator[Section]:
    proposed = promises_of(view.db, view.project, "proposed")
    yield Section("Needs you", 150, [item_of(promise, view.now, "?") for promise in proposed])
    yield Section("Scheduled", 300, [item_of(one, view.now, "○") for one in due_soon(view.db, view.project, view.now)])


def in_memory(view: Viewing) -> Iterator[Section]:
    yield Section("Promises", 200, [item_of(one, view.now) for one in open_promises(view.db, view.project)])
