"""Asking the user before the Partner runs a command, with `/yes` and `/no`."""

from pair import events
from pair.engine.contract.tools import ApprovalWanted
from pair.engine.routes import Routes
from pair.engine.speech import root_of
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.features.ledger.handlers import to_ledger
from pair.features.partner.jobs import job_key
from pair.features.partner.tool_handlers import say_during
from pair.limits import APPROVAL_SECONDS
from pair.machines.approval import APPROVAL
from pair.models.approval import Approval, open_approvals, went_unanswered
from pair.models.message import Answer

routes = Routes()


@APPROVAL.action
def let_run(approval: Approval, turn: Turn) -> None:
    turn.resume(job_key(approval.answer_id), True)


@APPROVAL.action
def hold_back(approval: Approval, turn: Turn) -> None:
    turn.resume(job_key(approval.answer_id), False)
    why = "no answer came" if approval.state == "expired" else "you said no"
    say_during(turn, approval.answer_id, f"Not run: {why}.")
    to_ledger(turn, approval.project_id, "verdict", f"not run, since {why}: {approval.command}")


@routes.on(ApprovalWanted)
def ask(turn: Turn, event: ApprovalWanted) -> None:
    if went_unanswered(turn.db, event.answer):
        turn.resume(job_key(event.answer), False)
        return
    APPROVAL.create(
        turn, Approval(project_id=event.project, answer_id=event.answer, command=event.command, asked_at=turn.now)
    )
    prefix = "/" if turn.db.get_one(Answer, event.answer).surface == "chat" else ":Pair "
    where = f"on {event.code}" if event.code else f"in {root_of(turn, event.project).name}"
    question = f"May I run this {where}?\n$ {event.command}"
    if event.diff and prefix == "/":
        say_during(turn, event.answer, event.diff, "diff")
    elif event.diff:
        # Neovim shows one message of an answer at a time.
        question = f"{event.diff}\n{question}"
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


def how_to_answer(turn: Turn, project: int) -> str | None:
    return "Say /yes to run that command, or /no." if open_approvals(turn.db, project) else None
