"""The `approval` machine: a command that is not on the list, waiting for the user's word.

Invariants:
- Only `/yes` in a chat or `:Pair yes` in Neovim approves, and only the one command that was shown, once.
- A project asks about one command at a time. After one expires its answer asks no more, so a late yes approves nothing.
- The yes goes to the waiting job and is never read back from a row, so none survives a restart.
"""

from datetime import datetime, timedelta

from pair import events
from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.routes import Routes
from pair.engine.speech import root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.ledger.handlers import book
from pair.features.partner.jobs import APPROVAL_SECONDS
from pair.features.partner.tool_access import ApprovalWanted, job_key
from pair.features.partner.tool_handlers import say_during
from pair.models.approval import Approval, open_approvals, went_unanswered
from pair.models.message import Answer

routes = Routes()


def unanswered_for_long(approval: Approval, turn: Turn) -> datetime:
    """two minutes after it was asked"""
    return approval.asked_at + timedelta(seconds=APPROVAL_SECONDS)


def let_run(approval: Approval, turn: Turn) -> None:
    turn.resume(job_key(approval.answer_id), True)


def hold_back(approval: Approval, turn: Turn) -> None:
    turn.resume(job_key(approval.answer_id), False)
    why = "no answer came" if approval.state == "expired" else "you said no"
    say_during(turn, approval.answer_id, f"Not run: {why}.")
    book(turn, approval.project_id, "verdict", f"not run, since {why}: {approval.command}")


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
        Edge("yes", ["asking"], "approved", then=let_run),
        Edge("no", ["asking"], "declined", then=hold_back),
        Edge("expire", ["asking"], "expired", then=hold_back),
        Edge("withdraw", ["asking"], "withdrawn"),
    ],
    timeouts=[Timeout("expire", ["asking"], unanswered_for_long)],
    current=open_approvals,
)


@routes.on(ApprovalWanted)
def ask(turn: Turn, event: ApprovalWanted) -> None:
    if went_unanswered(turn.db, event.answer):
        turn.resume(job_key(event.answer), False)
        return
    APPROVAL.create(
        turn, Approval(project_id=event.project, answer_id=event.answer, command=event.command, asked_at=turn.now)
    )
    prefix = "/" if turn.db.get_one(Answer, event.answer).surface == "chat" else ":Pair "
    question = f"May I run this in {root_of(turn, event.project).name}?\n$ {event.command}"
    actions = f"{prefix}yes runs it · {prefix}no does not"
    say_during(turn, event.answer, question, "command", actions=actions, seconds=APPROVAL_SECONDS)


@routes.on(events.Started)
def withdraw_all(turn: Turn, event: events.Started) -> None:
    for approval in open_approvals(turn.db):
        APPROVAL.fire(turn, approval, "withdraw")


@routes.on(events.AnswerClosed)
def withdraw(turn: Turn, event: events.AnswerClosed) -> None:
    for approval in open_approvals(turn.db, event.project):
        if turn.db.get_one(Answer, approval.answer_id).state != "streaming":
            APPROVAL.fire(turn, approval, "withdraw")


@routes.command("yes")
def yes(turn: Turn, project: int, argument: str) -> None:
    """Let the command that Pair asked about run, this once."""
    if argument:
        raise PairError("Say yes with nothing after it. The command runs as it was shown, or not at all.")
    _decide(turn, project, "yes")


@routes.command("no")
def no(turn: Turn, project: int, argument: str) -> None:
    """Refuse the command that Pair asked about. The answer goes on without it."""
    _decide(turn, project, "no")


def _decide(turn: Turn, project: int, trigger: str) -> None:
    if turn.client is None or turn.client.kind not in ("chat", "nvim"):
        raise PairError("Only you can answer that, in the chat or in Neovim.")
    waiting = open_approvals(turn.db, project)
    if not waiting:
        raise PairError("No command is waiting for your word.")
    APPROVAL.fire(turn, waiting[0], trigger)
    turn.owe("answer")
