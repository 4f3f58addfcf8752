"""In the status: the talk level, and the remarks that can be rated or jumped to."""

from pair.engine.contract.status import Status
from pair.engine.turn import Turn
from pair.features.remarks.commands import awaiting_verdict, revealable
from pair.models.setting import settings_of


def fill_status(turn: Turn, project: int, status: Status) -> None:
    settings, waiting = settings_of(turn.db, project), awaiting_verdict(turn, project)
    held = [moment.place for moment in revealable(turn, project) if moment.place]
    status.level = "muted" if "all" in settings.muted else settings.talk_level(turn.config)
    status.can_rate = bool(waiting)
    status.can_jump |= bool(held) or any(remark.place for remark in waiting)
    status.signs = [*held, *status.signs]
