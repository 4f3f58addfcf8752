"""The `proposal` machine: knowledge that another agent would like kept, or that was found in a meeting.

Invariants:
- Only the user's own command accepts one. Until then it is no entry, and neither search nor a model sees it.
- Proposing is no activity: it opens no session and keeps none alive.
- The user hears of an agent's through the gate, and at the head of each session while it waits. A meeting's are in
  its notes.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.knowledge import Proposal, waiting_proposals

_KEPT_FOR = timedelta(days=14)


def unanswered(proposal: Proposal, turn: Turn) -> datetime:
    """14 days after it was made"""
    return proposal.proposed_at + _KEPT_FOR


PROPOSAL = Lifecycle(
    "proposal",
    Proposal,
    states={
        "waiting": "It waits for the user's yes.",
        "accepted": "It became an entry.",
        "declined": "The user said no.",
        "lapsed": "The user said nothing for 14 days.",
    },
    edges=[
        Edge("accept", ["waiting"], "accepted", then="keep"),
        Edge("decline", ["waiting"], "declined", then="let_go"),
        Edge("lapse", ["waiting"], "lapsed", then="let_go"),
    ],
    timeouts=[Timeout("lapse", ["waiting"], unanswered)],
    current=waiting_proposals,
)
