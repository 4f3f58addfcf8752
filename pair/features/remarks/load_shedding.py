"""Asking a slow Watcher about less."""

from collections.abc import Iterable

from pair.engine.contract.triggers import Trigger
from pair.features.remarks.tuning import Tuning

_STEPS_SECONDS = (1.5, 2.25, 3.0)
_RECOVERED_SECONDS = 1.0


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
