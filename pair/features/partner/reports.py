"""Commands that wait for approval, in the Working view."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
from pair.models.approval import open_approvals
from pair.times import clock


def in_working(view: Viewing) -> Iterator[Section]:
    for approval in open_approvals(view.db, view.project):
        asked = f"Asked at {clock(approval.asked_at, view.now)}"
        # `no` comes first: one key on an old card must not approve a later command.
        item = Item("May the Partner run this?", asked, ("no", "yes"), mark="?", code=(approval.command,))
        yield Section("Needs you", 110, [item])


VIEW_ITEMS = {"working": in_working}
