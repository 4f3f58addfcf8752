"""The `plan` machine: what Pair is doing about a session's steps.

Invariants:
- A proposal or a check that was begun before the user's latest change is dropped, so the user's steps always win.
- After a landing the steps are checked at the next break. Their states never wait for budget; only the line does.
- A model's claim finishes a step only if it cites a done fact that is about that step.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.plan import Plan, Step, plan_of, steps_of
from pair.models.session import live_session
from pair.models.setting import settings_of
from pair.presence import Presence

_PATIENCE = timedelta(minutes=15)
_BUSY = ["proposing", "landed", "checking"]


def may_propose(plan: Plan, turn: Turn) -> bool:
    wanted = turn.config.plan and not settings_of(turn.db, plan.project_id).mutes("plan")
    return wanted and plan.goal is not None and turn.unasked(turn.config.model) is not None


def has_open_steps(plan: Plan, turn: Turn) -> bool:
    return bool(open_steps(turn, plan))


def is_at_a_break(plan: Plan, turn: Turn) -> bool:
    return next_break(plan, turn) <= turn.now


def next_break(plan: Plan, turn: Turn) -> datetime:
    """at the next break"""
    return turn.live.project_state(plan.project_id, Presence).ready_at(False, turn.now)


def waited_long_enough(plan: Plan, turn: Turn) -> datetime | None:
    """15 minutes after the Partner was asked"""
    return plan.asked_at and plan.asked_at + _PATIENCE


def current(db: Db, project: int) -> list[Plan]:
    session = live_session(db, project)
    return [plan_of(db, session.id)] if session else []


PLAN = Lifecycle(
    "plan",
    Plan,
    states={
        "settled": "There is nothing to do about the steps, if there are any.",
        "proposing": "The Partner is thinking of steps for the goal.",
        "landed": "Something has landed, and the check waits for a break.",
        "checking": "The steps are being held against the facts.",
    },
    edges=[
        Edge("propose", ["settled", *_BUSY], "proposing", guard=may_propose, then="ask_for_steps"),
        Edge("propose", _BUSY, "settled", then="stop_asking"),
        Edge("land", ["settled", "checking"], "landed", guard=has_open_steps, then="stop_asking"),
        Edge("check", ["landed"], "checking", guard=is_at_a_break, then="check"),
        Edge("check", ["landed"], None),
        Edge("finish", ["proposing", "checking"], "settled", then="stop_asking"),
        Edge("restart", ["proposing"], None, guard=may_propose, then="ask_for_steps"),
        Edge("restart", ["checking"], "landed"),
        Edge("close", ["landed"], "settled", then="check_one_last_time"),
        Edge("close", ["proposing", "checking"], "settled", then="stop_asking"),
    ],
    timeouts=[
        Timeout("check", ["landed"], next_break),
        Timeout("finish", ["proposing", "checking"], waited_long_enough),
    ],
    current=current,
)


def open_steps(turn: Turn, plan: Plan) -> list[Step]:
    return steps_of(turn.db, [plan.session_id], "open", "next")
