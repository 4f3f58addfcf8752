"""The `step` machine.

Invariants:
- A step is `done` only on a cited done fact, or on the user's word.
- A `proposed` step is in no plan line, check or debrief.
- The first step that is not done is `next`, and no other is.
"""

from pair.engine.lifecycle import Edge, Lifecycle
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.plan import AGREED, Step, steps_of
from pair.models.session import live_session

STANDING = ("proposed", *AGREED)


def has_grounds(step: Step, turn: Turn) -> bool:
    return bool(step.done_by)


def current(db: Db, project: int) -> list[Step]:
    session = live_session(db, project)
    return steps_of(db, [session.id], *STANDING) if session else []


STEP = Lifecycle(
    "step",
    Step,
    states={
        "proposed": "The Partner thought of it, and Pair has not said so yet.",
        "open": "It is to be done, after the next.",
        "next": "It is the one in hand.",
        "done": "A fact finished it, or the user said so.",
        "shelved": "It belongs to another goal of this session, and comes back with that goal.",
        "dropped": "It is no longer in the plan.",
    },
    edges=[
        Edge("agree", ["proposed"], "open"),
        Edge("come_up", ["open"], "next"),
        Edge("give_way", ["next"], "open"),
        Edge("finish", ["open", "next"], "done", guard=has_grounds, then="book_done"),
        Edge("undo", ["done"], "open", then="reopen"),
        Edge("drop", STANDING, "dropped"),
        Edge("shelve", AGREED, "shelved"),
        Edge("restore", ["shelved"], "done", guard=has_grounds),
        Edge("restore", ["shelved"], "open"),
    ],
    current=current,
)
