"""The `move` machine: a moment's card in the Now view, and its fate.

Invariants:
- A card's number and its action never change, so what any list showed as N is what N runs.
- An action runs only inside the user's own command, from their client, exactly as if they had typed it.
- A card spends no budget. Its fate changes when and in what order Pair offers, and nothing else.
"""

from datetime import datetime

from sqlmodel import col

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.move import UNDER_WAY, Move, moves_of
from pair.models.task import Task


def task_of(turn: Turn, move: Move) -> Task | None:
    return turn.db.get(Task, move.task_id) if move.task_id else None


def lost_its_cause(move: Move, turn: Turn) -> bool:
    return not turn.live.features.cause_of(move).still_holds(turn.db, move.project_id)


def still_stands(move: Move, turn: Turn) -> bool:
    return turn.now < move.until and not lost_its_cause(move, turn)


def came_off(move: Move, turn: Turn) -> bool:
    task = task_of(turn, move)
    return task.state == "completed" if task else lost_its_cause(move, turn)


def time_is_up(move: Move, turn: Turn) -> datetime:
    """when its kind of card has lasted its time, which is a day for most"""
    return move.until


def _current(db: Db, project: int) -> list[Move]:
    return moves_of(db, project, col(Move.state).in_(("open", *UNDER_WAY)), count=9)


MOVE = Lifecycle(
    "move",
    Move,
    states={
        "open": "It can show in Now.",
        "taken": "The user ran its action.",
        "changed": "The user ran another command in its place.",
        "declined": "The user said no. It is not offered again while it would have lasted.",
        "left_alone": "Its time or its session ran out.",
        "taken_back": "The user undid or cancelled what they had taken.",
        "carried_through": "Its task completed, or what it was about is settled.",
        "withdrawn": "Its cause went away by other means. It counts for nothing.",
    },
    edges=[
        Edge("take", ["open", "taken_back"], "taken", then="run"),
        Edge("change", ["open", "taken_back"], "changed", then="run"),
        Edge("decline", ["open"], "declined", then="answer"),
        Edge("lapse", ["open"], "left_alone", then="record"),
        Edge("replace", ["open"], "withdrawn"),
        Edge("check", ["open"], "withdrawn", guard=lost_its_cause),
        Edge("check", UNDER_WAY, "carried_through", guard=came_off, then="record"),
        Edge("take_back", [*UNDER_WAY, "carried_through"], "taken_back", then="record"),
        Edge("reopen", ["declined"], "open", guard=still_stands, then="reopen"),
    ],
    timeouts=[Timeout("lapse", ["open"], time_is_up)],
    current=_current,
)
