"""The plan's next step and its open steps, in the Now view."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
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


VIEW_ITEMS = {"now": in_now}
