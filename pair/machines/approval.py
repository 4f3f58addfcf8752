"""The `approval` machine: a command that is not on the list, waiting for the user's word.

Invariants:
- Only `/yes` in a chat or `:Pair yes` in Neovim approves, and only the one command that was shown, once.
- A project asks about one command at a time. After one expires its answer asks no more, so a late yes approves nothing.
- The yes goes to the waiting job and is never read back from a row, so none survives a restart.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.limits import APPROVAL_SECONDS
from pair.models.approval import Approval, open_approvals


def unanswered_for_long(approval: Approval, turn: Turn) -> datetime:
    """two minutes after it was asked"""
    return approval.asked_at + timedelta(seconds=APPROVAL_SECONDS)


APPROVAL = Lifecycle(
    "approval",
    Approval,
    states={
        "asking": "The exact command is on the screen.",
        "approved": "The user said yes, and it runs once.",
        "declined": "The user said no.",
        "expired": "No answer came, which is a no.",
        "withdrawn": "Its answer ended first, or the daemon restarted.",
    },
    edges=[
        Edge("yes", ["asking"], "approved", then="let_run"),
        Edge("no", ["asking"], "declined", then="hold_back"),
        Edge("expire", ["asking"], "expired", then="hold_back"),
        Edge("withdraw", ["asking"], "withdrawn"),
    ],
    timeouts=[Timeout("expire", ["asking"], unanswered_for_long)],
    current=open_approvals,
)
