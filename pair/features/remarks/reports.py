"""What verdicts have tuned and what is muted, in the Memory view."""

from collections.abc import Iterator

from pair.engine.contract.views import Item, Section, Viewing
from pair.features.remarks.verdicts import changes_in, tuning_of
from pair.models.setting import settings_of


def in_memory(view: Viewing) -> Iterator[Section]:
    tuning = tuning_of(view.db, view.config, view.project, view.now)
    if tuning.everywhere:
        changes = changes_in(tuning, view.features.triggers)
        yield Section("Tuning", 400, [Item(*change, ("tuning", "tuning reset")) for change in changes])
    for trigger in settings_of(view.db, view.project).muted:
        unmute = f"unmute {trigger}".removesuffix(" all")
        yield Section("Tuning", 420, [Item(f"Muted: {trigger} remarks", "You said /mute", (unmute,))])


VIEW_ITEMS = {"memory": in_memory}
