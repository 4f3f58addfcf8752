"""Changes on offer, in the Working view."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
from pair.models.suggestion import on_offer
from pair.place import Place


def in_working(view: Viewing) -> Iterator[Section]:
    for one in on_offer(view.db, view.project):
        how = ":Pair keep writes it" if one.is_whole_file else ":Pair accept takes it, and :Pair dismiss drops it"
        # No action: `/accept` takes whichever change is on the screen, which need not be this one.
        item = Item(f"A change is on offer: {one.title}", how, place=Place(one.file, max(one.first, 1)), mark="?")
        yield Section("Needs you", 140, [item])


VIEW_ITEMS = {"working": in_working}
