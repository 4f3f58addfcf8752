"""Proposals in the Working view, and knowledge in the Memory view."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
from pair.features.knowledge import entries
from pair.models.knowledge import waiting_proposals


def in_working(view: Viewing) -> Iterator[Section]:
    for one in waiting_proposals(view.db, view.project):
        evidence = f"From {one.source or 'an agent'}" + (f"\nReason: {one.reason}" if one.reason else "")
        actions = f"proposal yes {one.number}", f"proposal no {one.number}"
        item = Item(f"Proposal {one.number}, a {one.kind}: {one.text}", evidence, actions, mark="?")
        yield Section("Needs you", 130, [item])


def in_memory(view: Viewing) -> Iterator[Section]:
    yield Section("Knowledge", 100, entries.items(view.db, view.project, view.now))


VIEW_ITEMS = {"working": in_working, "memory": in_memory}
