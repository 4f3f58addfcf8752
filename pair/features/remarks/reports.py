"""Remarks that can be rated or jumped to, for the status, and what is tuned or muted, for the Memory view."""

from collections.abc import Iterator

from pair.engine.contract.status import Status
from pair.engine.contract.views import Item, Section, Viewing
from pair.engine.turn import Turn
from pair.features.remarks.commands import awaiting_verdict, revealable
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


def fill_status(turn: Turn, project: int, status: Status) -> None:
    settings, waiting = settings_of(turn.db, project), awaiting_verdict(turn, project)
    held = [moment.place for moment in revealable(turn, project) if moment.place]
    status.level = "muted" if "all" in settings.muted else settings.talk_level(turn.config)
    status.can_rate = bool(waiting)
    status.can_jump |= bool(held) or any(remark.place for remark in waiting)
    status.signs = [*held, *status.signs]
