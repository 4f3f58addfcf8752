"""The `moment` machine: the one gate that all unasked speech goes through.

Invariants:
- Of the moments with one key, at most one is pending.
- A project asks a model about one moment at a time, the best first.
- A moment is said only at the right time, within the budget, and in a turn in which its cause was checked.
- During a meeting, only that meeting's own moments are said. A quiet one is a card, and never a remark.
- A dropped moment has its reason in the ledger, and is never a remark.
"""

from datetime import datetime

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.remark import PENDING, Moment, pending_moments


def clears_bar(moment: Moment, turn: Turn) -> bool:
    return moment.bar is None or (moment.score is not None and moment.score >= moment.bar)


def expired(moment: Moment, turn: Turn) -> datetime | None:
    """when its trigger's time is up"""
    return moment.expires_at


def worth_a_look(moment: Moment, turn: Turn) -> datetime | None:
    """when the pause, the break or the budget that it waits for should have come"""
    return moment.look_at


MOMENT = Lifecycle(
    "moment",
    Moment,
    states={
        "offered": "It waits its turn, in order of rank.",
        "scoring": "The decision model, the Watcher or a rule is scoring it.",
        "wording": "It cleared its bar, and is being put into words.",
        "held": "It waits for the right time and for budget.",
        "said": "It became a remark.",
        "dropped": "Pair kept quiet, and the ledger says why.",
    },
    edges=[
        Edge("score", ["offered"], "scoring", then="score"),
        Edge("judge", ["scoring"], "wording", guard=clears_bar, then="word"),
        Edge("judge", ["scoring"], "dropped", then="fall_short"),
        Edge("hold", ["wording"], "held", then="look_again"),
        Edge("look", ["held"], None, then="look_again"),
        Edge("say", ["held"], "said", then="speak"),
        Edge("restart", ["scoring", "wording"], "offered"),
        Edge("expire", PENDING, "dropped", then="lapse"),
        Edge("drop", PENDING, "dropped", then="let_go"),
    ],
    timeouts=[Timeout("expire", PENDING, expired), Timeout("look", ["held"], worth_a_look)],
    current=pending_moments,
)
