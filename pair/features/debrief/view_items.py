"""What failed and has not been seen to pass or fail since, in the Now view."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
from pair.features.debrief.fact_sheet import fact_sheet
from pair.features.debrief.wording import lines
from pair.models.facts import UNSETTLED


def in_now(view: Viewing) -> Iterator[Section]:
    unsettled = fact_sheet(view.features, view.db, view.session()).of(*UNSETTLED)
    yield Section("Unfinished", 510, [Item(line.text, mark="○") for line in lines(unsettled, len(UNSETTLED))])


VIEW_ITEMS = {"now": in_now}
