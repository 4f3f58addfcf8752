"""Which of several moments goes first."""

from datetime import timedelta

from pair.engine.contract.triggers import Trigger
from pair.place import Place

_NEAR_LINES = 20
_SOON = timedelta(minutes=2)
_UNSCORED = 5


def rank(
    trigger: Trigger,
    score: int | None,
    place: Place | None,
    cursor: Place | None,
    left: timedelta,
    insert: bool,
    kept: float,
    bonus: float = 0,
) -> float:
    """Higher goes first. The score weighs most: the rest can make up for a point or two of it, and no more."""
    same_file = place is not None and cursor is not None and place.file == cursor.file
    near = place is not None and cursor is not None and same_file and abs(place.line - cursor.line) <= _NEAR_LINES
    sureness = _UNSCORED if score is None else score
    closeness = 0.25 * same_file + 0.25 * near
    soon = 0.5 * trigger.urgent + 0.25 * (left <= _SOON)
    # In the middle of typing, only what is about the lines at hand is cheap to hear.
    interruption = 0.5 * (insert and not near)
    return sureness + closeness + soon - interruption + 2 * (kept - 0.5) + bonus
