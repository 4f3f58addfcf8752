"""The `goal` machine: how a session comes by its goal.

Invariants:
- Each session has exactly one goal row, which has text only in `found` and `stated`.
- What the user stated is replaced only by the user.
- A guess is never a goal's text. It is kept only as something that a goal superseded.
- A chat line is taken as the goal only in `asking`, that is, after the chat has asked.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.session import Goal, goal_of, live_session

_LOOK = timedelta(minutes=2)


def looked_long_enough(goal: Goal, turn: Turn) -> datetime | None:
    """2 minutes after the board and the branch were asked"""
    return goal.set_at and goal.set_at + _LOOK


def _current(db: Db, project: int) -> list[Goal]:
    session = live_session(db, project)
    return [goal_of(db, session)] if session else []


GOAL = Lifecycle(
    "goal",
    Goal,
    states={
        "looking": "The board and the branch are being asked.",
        "asking": "Neither gave one, so the chat has asked, and takes its next line.",
        "found": "It came from the board or the branch.",
        "stated": "The user said it.",
        "declined": "The user goes on without one.",
    },
    edges=[
        Edge("find", ["looking", "asking", "declined"], "found"),
        Edge("find", ["found"], None),
        Edge("find_none", ["looking"], "asking", then="ask"),
        Edge("find_none", ["found"], "asking", then="clear_and_ask"),
        Edge("name", ["looking", "asking", "found", "declined"], "stated"),
        Edge("name", ["stated"], None),
        Edge("decline", ["looking", "asking", "found", "stated"], "declined", then="clear"),
    ],
    timeouts=[Timeout("find_none", ["looking"], looked_long_enough)],
    current=_current,
)
