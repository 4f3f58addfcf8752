"""Restraint for runs that come with each save, from a watcher or `testOnSave`, and naming a run in a remark."""

from collections.abc import Iterable
from datetime import timedelta

from sqlmodel import col

from pair.engine.contract.triggers import Trigger
from pair.engine.turn import Turn
from pair.models.remark import Moment, latest_moment, recent_remarks
from pair.models.run import Run, latest_runs
from pair.readers.programs import name_of

_BETWEEN_REMARKS = timedelta(minutes=30)
_NAME_WORDS = 6


def brief(text: str) -> str:
    """Short enough that a remark with two such names stays within 30 words."""
    words = text.split()
    kept = " ".join(words[:_NAME_WORDS])[:80]
    return kept if kept == " ".join(words) else f"{kept}…"


def quoted(run: Run) -> str:
    return f"`{brief(name_of(run.command))}`"


def is_on_each_save(run: Run) -> bool:
    return run.route in ("watch", "save")


def has_spoken_lately(turn: Turn, run: Run, triggers: Iterable[Trigger]) -> bool:
    """Whether `run` came with a save, and one of these triggers made a remark too short a time ago."""
    names, since = {trigger.name for trigger in triggers}, turn.now - _BETWEEN_REMARKS
    remarks = recent_remarks(turn.db, run.project_id, turn.now) if is_on_each_save(run) else []
    return any(remark.trigger in names and remark.shown_at > since for remark in remarks)


def has_spoken_while_red(turn: Turn, run: Run, triggers: Iterable[Trigger]) -> bool:
    """Whether `run` came with a save, and one of these triggers has made a remark since its command was last green."""
    if not is_on_each_save(run):
        return False
    green = latest_runs(turn.db, run.session_id, 1, Run.command == run.command, Run.result == "green")
    said = Moment.state == "said", col(Moment.trigger).in_([trigger.name for trigger in triggers])
    return latest_moment(turn.db, run.session_id, *said, *(Moment.offered_at > one.at for one in green)) is not None
