"""Asking a slow Watcher about less."""

from pair.features.remarks.tuning import Tuning

SHEDDABLE = ("drift", "stall", "new_code_diagnostic")
_STEPS_SECONDS = (1.5, 2.25, 3.0)
_RECOVERED_SECONDS = 1.0


def shed_count(before: int, median_seconds: float | None) -> int:
    """How many kinds to leave out. It falls only once the server is quick again, so that it does not flap."""
    if median_seconds is None or median_seconds <= _RECOVERED_SECONDS:
        return 0
    return max(before, sum(median_seconds >= step for step in _STEPS_SECONDS))


def shed(count: int, tuning: Tuning) -> list[str]:
    """The kinds that the user keeps least go first."""
    return sorted(SHEDDABLE, key=tuning.kept)[:count]
