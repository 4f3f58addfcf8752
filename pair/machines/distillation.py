"""The `distillation` machine: an ended session's chat on its way to knowledge.

Invariants:
- A session has at most one, begun only after its debrief, and only if the user said something that could be kept.
- It is tried a bounded number of times, over restarts too, and its findings are stored with its last transition.
- A finding is stored only while the turns that it cites are still here.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.knowledge import Distillation, pending_distillations

_ATTEMPTS = 4
_PATIENCE = timedelta(hours=1)
_FIRST_WAIT = timedelta(minutes=10)


def may_try(distillation: Distillation, turn: Turn) -> bool:
    return turn.unasked(turn.config.model) is not None and distillation.attempts < _ATTEMPTS


def overdue(distillation: Distillation, turn: Turn) -> datetime:
    """an hour after the Partner was asked"""
    return (distillation.attempted_at or turn.clock) + _PATIENCE


def worth_another_try(distillation: Distillation, turn: Turn) -> datetime:
    """10 minutes, 2 hours and a day after the try that failed"""
    return (distillation.attempted_at or turn.clock) + _FIRST_WAIT * int(
        12 ** max(0, min(distillation.attempts - 1, 2))
    )


DISTILLATION = Lifecycle(
    "distillation",
    Distillation,
    states={
        "waiting": "It waits for its next try.",
        "reading": "The Partner is reading the chat.",
        "done": "What passed the checks is stored.",
        "abandoned": "The model failed each time, or none may be asked now. The chat is still searchable.",
    },
    edges=[
        Edge("try", ["waiting"], "reading", guard=may_try, then="read"),
        Edge("try", ["waiting"], "abandoned", then="give_up"),
        Edge("fail", ["reading"], "waiting", then="stop_reading"),
        Edge("give_way", ["reading"], "waiting", then="stand_aside"),
        Edge("finish", ["reading"], "done"),
    ],
    timeouts=[Timeout("try", ["waiting"], worth_another_try), Timeout("fail", ["reading"], overdue)],
    current=pending_distillations,
)
