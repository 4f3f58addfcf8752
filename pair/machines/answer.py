"""The `answer` machine: a question on its way through the Partner.

Invariants:
- Every question gets exactly one closing message: the answer, a reason, or word that it was stopped.
- A project streams one answer at a time, so each question sees the answers before it.
- An answer cut short by the daemon's death is started once more, and no more. One that may have edited
  or run something is not.
"""

from dataclasses import replace
from datetime import datetime, timedelta

from pair.config import DriveConfig, ModelConfig
from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.limits import ANSWER_ROUNDS, APPROVAL_SECONDS
from pair.models.message import Answer, unanswered
from pair.search.past_questions import looks_back
from pair.tools.commands import COMMANDS
from pair.tools.loop import Limits
from pair.tools.trying import RETURNS, RUN_SECONDS

_STARTS = 2
# A trial is a set-up and a run, without the change and with it.
_TRIAL_SECONDS = 4 * RUN_SECONDS


def answer_limits(model: ModelConfig, reply_tokens: int, drive: DriveConfig | None) -> Limits:
    """The limits of the tool loop behind one answer. `drive` is given for a Driver's."""
    rounds, commands = (drive.rounds, drive.commands) if drive else (ANSWER_ROUNDS, COMMANDS)
    # Each command may wait for its approval, and the other tools get a minute.
    tool_seconds = commands * (APPROVAL_SECONDS + RUN_SECONDS) + (RETURNS + 1) * _TRIAL_SECONDS + 60
    limits = Limits(rounds, (rounds + 1) * model.timeout_seconds + tool_seconds, reply_tokens)
    if drive is None:
        return limits
    # A small window needs its room for the tools and the code.
    reply_tokens = min(drive.reply_tokens, model.context_window // 6)
    return replace(limits, reply_tokens=reply_tokens, calls_per_reply=limits.calls_per_reply + drive.edits)


def drive_bounds(answer: Answer, turn: Turn) -> DriveConfig | None:
    return turn.config.drive if answer.role == "driver" else None


def may_start(answer: Answer, turn: Turn) -> bool:
    return turn.config.model is not None and answer.starts < _STARTS


def may_have_acted(answer: Answer, turn: Turn) -> bool:
    return answer.role == "driver" or answer.commands > 0


def only_recall_can_answer(answer: Answer, turn: Turn) -> bool:
    return turn.config.model is None and answer.starts < _STARTS and looks_back(answer.question)


def timed_out(answer: Answer, turn: Turn) -> datetime | None:
    """a minute after the tool loop's own time limit"""
    model = turn.config.model
    seconds = 60 + (answer_limits(model, 0, drive_bounds(answer, turn)).seconds if model else 0)
    return answer.started_at and answer.started_at + timedelta(seconds=seconds)


ANSWER = Lifecycle(
    "answer",
    Answer,
    states={
        "queued": "It waits for the answer before it.",
        "streaming": "The Partner is writing or, with no model, recall is searching.",
        "given": "The answer is whole.",
        "stopped": "The user stopped it.",
        "failed": "There is no model, or it failed. The chat has the reason.",
    },
    edges=[
        Edge("start", ["queued"], "streaming", guard=may_start, then="stream"),
        Edge("start", ["queued"], "streaming", guard=only_recall_can_answer, then="look_up"),
        Edge("start", ["queued"], "failed", then="refuse"),
        Edge("restart", ["streaming"], "failed", guard=may_have_acted, then="drop"),
        Edge("restart", ["streaming"], "queued"),
        Edge("finish", ["streaming"], "given", then="give"),
        Edge("fail", ["streaming"], "failed", then="explain"),
        Edge("stop", ["queued", "streaming"], "stopped", then="cut_short"),
    ],
    timeouts=[Timeout("fail", ["streaming"], timed_out)],
    current=unanswered,
)
