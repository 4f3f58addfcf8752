"""What fails, in the Now view."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
from pair.models.run import red_checks, unnamed_red_tests
from pair.privacy.plain import plain

_RED = 5


def in_now(view: Viewing) -> Iterator[Section]:
    session = view.session()
    red, items = red_checks(view.db, session.id), []
    for check in red[:_RED]:
        text = f"{check.name} fails, in {check.place}" if check.place else f"{check.name} fails"
        items.append(Item(plain(text), check.message, (f"investigate #{check.id}",), check.place, "✗"))
    if more := len(red[_RED:]) + unnamed_red_tests(view.db, session.id):
        items.append(Item(f"{more} more fail", actions=("quickfix",), mark="✗"))
    yield Section("Unfinished", 500, items)


VIEW_ITEMS = {"now": in_now}
