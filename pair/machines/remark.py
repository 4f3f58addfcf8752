"""The `remark` machine: something Pair said unasked, and the verdict on it.

Invariants:
- The user's newest verdict stands, whatever the state was.
- What Pair infers never replaces what the user said: no inferring edge leaves `useful` or `noise`.
- Only an edit of the user's own, at the place and within 10 minutes, is counted as useful.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.remark import Remark, latest_remarks

PATIENCE = timedelta(minutes=10)
_ANY = ["waiting", "seen", "ignored"]


def expects_no_answer(remark: Remark, turn: Turn) -> bool:
    return not turn.live.features.triggers[remark.trigger].expects_answer


def was_not_there_already(remark: Remark, turn: Turn) -> bool:
    return not remark.user_was_there and turn.now - remark.shown_at <= PATIENCE


def unanswered(remark: Remark, turn: Turn) -> datetime:
    """10 minutes after it showed"""
    return remark.shown_at + PATIENCE


def _current(db: Db, project: int) -> list[Remark]:
    return [
        remark for index, remark in enumerate(latest_remarks(db, project, 9)) if not index or remark.state == "waiting"
    ]


REMARK = Lifecycle(
    "remark",
    Remark,
    states={
        "shown": "It has been said.",
        "waiting": "It has been handed to the clients, and awaits a verdict.",
        "seen": "The user edited elsewhere, or jumped to it. It counts for nothing.",
        "useful": "The user said so, or edited where it pointed.",
        "noise": "The user said so.",
        "ignored": "Nothing came of it in 10 minutes.",
    },
    edges=[
        Edge("hand_over", ["shown"], "waiting", then="hand_over"),
        Edge("useful", [*_ANY, "noise", "useful"], "useful", then="rate"),
        Edge("noise", [*_ANY, "useful", "noise"], "noise", then="rate"),
        Edge("edit_there", ["waiting", "seen"], "useful", guard=was_not_there_already, then="count"),
        Edge("see", ["waiting"], "seen", then="settle"),
        Edge("lapse", ["waiting"], "seen", guard=expects_no_answer, then="settle"),
        Edge("lapse", ["waiting"], "ignored", then="settle"),
    ],
    timeouts=[Timeout("lapse", ["waiting"], unanswered)],
    current=_current,
)
