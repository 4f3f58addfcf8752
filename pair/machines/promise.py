"""The `promise` machine.

Invariants:
- Only the user's own command takes a promise out of `proposed` and keeps it. Its text is never run.
- Pair guesses no time: until the user has settled an unclear one, the promise stays as it was.
- A due promise is offered in each session until it has been said, so neither the budget nor a restart loses it.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.promise import (
    OPEN,
    WAITING,
    Promise,
    open_promises,
)

_PROPOSED_FOR = timedelta(days=14)
# Under a day, so that what was said one afternoon comes back the next morning.
_AGAIN_AFTER = timedelta(hours=16)
_TELLINGS = 3


def is_not_yet_due(promise: Promise, turn: Turn) -> bool:
    return promise.due_at is not None and promise.due_at > turn.clock


def has_a_time(promise: Promise, turn: Turn) -> bool:
    return promise.has_time


def its_time(promise: Promise, turn: Turn) -> datetime | None:
    """at its time, if it has one and not an occasion"""
    return promise.due_at and max(promise.due_at, promise.changed_at)


def left_proposed(promise: Promise, turn: Turn) -> datetime:
    """14 days after it was proposed"""
    return promise.changed_at + _PROPOSED_FOR


def unanswered(promise: Promise, turn: Turn) -> datetime | None:
    """16 hours after it was said, until it has been said three times"""
    return promise.told_at + _AGAIN_AFTER if promise.told_at and promise.tellings < _TELLINGS else None


PROMISE = Lifecycle(
    "promise",
    Promise,
    states={
        "proposed": "Pair found it and waits for a yes, or has asked when it is due.",
        "pending": "It waits for its time.",
        "due": "Its time has come. It is offered to the gate, and waits for an answer.",
        "completed": "The user has kept it.",
        "deferred": "The user put it off, and it waits for its new time.",
        "corrected": "The user changed its words or its time, and it waits for that time.",
        "dismissed": "The user dropped it, or never accepted it.",
    },
    edges=[
        Edge("accept", ["proposed"], "pending", guard=has_a_time, then="settle"),
        Edge("come_due", WAITING, "due", then="bring_back"),
        Edge("remind", ["due"], None, then="bring_back"),
        Edge("clock_set_back", ["due"], "pending", guard=is_not_yet_due, then="settle"),
        Edge("defer", OPEN, "deferred", then="settle"),
        Edge("edit", OPEN, "corrected", guard=has_a_time, then="settle"),
        Edge("done", OPEN, "completed", then="settle"),
        Edge("drop", OPEN, "dismissed", then="settle"),
        Edge("undo", ["completed", "dismissed"], "pending", guard=has_a_time, then="settle"),
        Edge("undo", ["completed", "dismissed"], "proposed", then="settle"),
    ],
    timeouts=[
        Timeout("come_due", WAITING, its_time),
        Timeout("remind", ["due"], unanswered),
        Timeout("drop", ["proposed"], left_proposed),
    ],
    current=open_promises,
)
