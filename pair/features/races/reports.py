"""A race that waits for the user's yes, in the Working view."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
from pair.models.race import latest_race


def in_working(view: Viewing) -> Iterator[Section]:
    race = latest_race(view.db, view.project)
    if race and race.waits_for_yes:
        actions = "race status", "race yes", "race stop"
        item = Item(f"Start the race? {race.terms.goal}", f"Check: `{race.terms.check}`", actions, mark="?")
        yield Section("Needs you", 120, [item])


VIEW_ITEMS = {"working": in_working}
