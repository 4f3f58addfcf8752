"""Changes on offer in the Working view, and changes that the user kept in the debrief."""

from collections.abc import Iterator

from pair.engine.contract.facts import CoveredWork
from pair.engine.contract.views import Item, Section, Viewing
from pair.models.database import Db
from pair.models.facts import Fact
from pair.models.suggestion import on_offer, standing_changes
from pair.place import Place
from pair.privacy.plain import plain


def in_working(view: Viewing) -> Iterator[Section]:
    for one in on_offer(view.db, view.project):
        how = ":Pair keep writes it" if one.is_whole_file else ":Pair accept takes it, and :Pair dismiss drops it"
        # No action: `/accept` takes whichever change is on the screen, which need not be this one.
        item = Item(f"A change is on offer: {one.title}", how, place=Place(one.file, max(one.first, 1)), mark="?")
        yield Section("Needs you", 140, [item])


def facts(db: Db, covered: CoveredWork) -> Iterator[Fact]:
    kept = standing_changes(db, covered.sessions)
    for file in dict.fromkeys(one.file for one in kept):
        there = [one for one in kept if one.file == file]
        yield Fact(
            kind="change_kept",
            subject=plain(file),
            detail="; ".join(one.title for one in there),
            place=there[0].change.place,
        )
