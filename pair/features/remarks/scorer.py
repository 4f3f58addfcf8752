"""Who scores: the Watcher once it has passed its self-check and while it keeps up, and otherwise the rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from pair import events
from pair.config import ModelConfig
from pair.engine.contract.triggers import Trigger
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.ledger.handlers import to_ledger
from pair.features.remarks.jobs import CheckWatcher, WatcherChecked, WatcherTimed
from pair.features.remarks.self_check import PASSING_AUC
from pair.features.remarks.tuning import Tuning
from pair.features.remarks.verdicts import tuning_of
from pair.models.remark import WatcherCheck, self_check_of

_TRY_AGAIN = timedelta(minutes=30)
_STEPS_SECONDS = (1.5, 2.25, 3.0)
_RECOVERED_SECONDS = 1.0

routes = Routes()


@dataclass
class _Watcher:
    # How many kinds of moment it is too slow for, and when its self-check was last begun.
    shed_count: int = 0
    tried_at: datetime | None = None


def watcher_for(turn: Turn, project: int, trigger: str) -> ModelConfig | None:
    check = _self_check(turn)
    if check is None or check.auc < PASSING_AUC:
        return None
    count = turn.live.feature_state.get(_Watcher).shed_count
    triggers = turn.live.features.triggers.values()
    too_slow = count and trigger in shed(count, tuning_of(turn.db, turn.config, project, turn.now), triggers)
    return None if too_slow else turn.unasked(turn.config.watcher)


def _self_check(turn: Turn) -> WatcherCheck | None:
    return self_check_of(turn.db, turn.config.watcher.identity) if turn.config.watcher else None


@routes.on(events.Edited, events.RunStored)
def begin_self_check(turn: Turn, event: events.InProject) -> None:
    """At the first thing that could become a moment, so that a look around calls no model."""
    watcher = turn.live.feature_state.get(_Watcher)
    tried_lately = watcher.tried_at and turn.now - watcher.tried_at < _TRY_AGAIN
    model = turn.unasked(turn.config.watcher)
    if model and not tried_lately and _self_check(turn) is None:
        watcher.tried_at = turn.now
        triggers = tuple(turn.live.features.triggers.values())
        turn.start("self-check", event.project, CheckWatcher(event.project, model, triggers))


@routes.on(events.ConfigChanged)
def start_afresh(turn: Turn, event: events.ConfigChanged) -> None:
    watcher = turn.live.feature_state.get(_Watcher)
    watcher.tried_at, watcher.shed_count = None, 0


@routes.on(WatcherChecked)
def record_self_check(turn: Turn, event: WatcherChecked) -> None:
    turn.db.merge(WatcherCheck(model=event.model, auc=event.auc, at=turn.now))
    scorer = "it scores moments" if event.auc >= PASSING_AUC else f"under {PASSING_AUC}, so the rules score moments"
    to_ledger(turn, event.project, "ran", f"the self-check of {event.model}: AUC {event.auc:.2f}, {scorer}")


@routes.on(WatcherTimed)
def keep_up(turn: Turn, event: WatcherTimed) -> None:
    watcher = turn.live.feature_state.get(_Watcher)
    watcher.shed_count = shed_count(watcher.shed_count, event.median_seconds)


def shed_count(before: int, median_seconds: float | None) -> int:
    """How many kinds to leave out. It falls only once the server is quick again, so that it does not flap."""
    if median_seconds is None or median_seconds <= _RECOVERED_SECONDS:
        return 0
    return max(before, sum(median_seconds >= step for step in _STEPS_SECONDS))


def shed(count: int, tuning: Tuning, triggers: Iterable[Trigger]) -> list[str]:
    """The triggers to leave out. Those that the user keeps least go first, and then those that score lowest."""
    candidates = [trigger for trigger in triggers if trigger.sheddable]
    candidates.sort(key=lambda trigger: (tuning.kept(trigger.name), trigger.rule_score or 0))
    return [trigger.name for trigger in candidates[:count]]
