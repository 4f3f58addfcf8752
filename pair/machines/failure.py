"""The `failure` machine: the two triggers that come of a red run by the passing of time alone.

Invariants:
- A red run fires `failed_command` and `stall` at most once each.
- No `stall` is told of a time for part of which no daemon ran.
- Nothing fires once the session has ended or the failure is gone.
"""

from datetime import datetime, timedelta

from sqlmodel import col, select

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.remark import Failure, Moment, recent_remarks
from pair.models.run import Run, red_checks_like
from pair.models.session import LIVE, Session

_NOTICED_WITHIN = timedelta(seconds=4)
_STALL = timedelta(seconds=90)
# The report of the key that started a quick command may come just after the command's end.
_LAST_KEY = timedelta(seconds=1.5)


def _run_if_red(failure: Failure, turn: Turn) -> Run | None:
    run = turn.db.get(Run, failure.run_id)
    is_live = turn.db.get_one(Session, failure.session_id).state in LIVE
    return run if run and is_live and red_checks_like(turn.db, run.session_id, run.signature) else None


def went_unseen(failure: Failure, turn: Turn) -> bool:
    run = _run_if_red(failure, turn) if failure.unseen else None
    since = (
        remark for remark in recent_remarks(turn.db, failure.project_id, turn.now) if remark.shown_at >= failure.at
    )
    # Another trigger may have told the user of it in these 4 s.
    return run is not None and all(turn.db.get_one(Moment, one.moment_id).failure != run.signature for one in since)


def nothing_happened(failure: Failure, turn: Turn) -> bool:
    session = turn.db.get_one(Session, failure.session_id)
    is_still = session.active_at <= failure.at + _LAST_KEY and (session.worked_at or failure.at) <= failure.at
    return is_still and _run_if_red(failure, turn) is not None


def could_be_noticed(failure: Failure, turn: Turn) -> datetime:
    """4 s after the run"""
    return failure.at + _NOTICED_WITHIN


def stalled(failure: Failure, turn: Turn) -> datetime:
    """90 s after the run"""
    return failure.at + _STALL


def _current(db: Db, project: int) -> list[Failure]:
    latest = db.exec(select(Failure).where(Failure.project_id == project).order_by(col(Failure.id).desc()).limit(10))
    return [failure for failure in latest if failure.state != "past"]


FAILURE = Lifecycle(
    "failure",
    Failure,
    states={
        "fresh": "A run has just gone red, and the user may yet look at it.",
        "standing": "The user has had time to see it.",
        "past": "No more triggers come of it by time alone.",
    },
    edges=[
        Edge("stand", ["fresh"], "standing", guard=went_unseen, then="offer_failed_command"),
        Edge("stand", ["fresh"], "standing"),
        Edge("pass_by", ["standing"], "past", guard=nothing_happened, then="offer_stall"),
        Edge("pass_by", ["standing"], "past"),
        Edge("restart", ["standing"], "past"),
    ],
    timeouts=[Timeout("stand", ["fresh"], could_be_noticed), Timeout("pass_by", ["standing"], stalled)],
    current=_current,
)
