"""Which cards stand, in what order, and what their fates add up to."""

from collections import Counter, defaultdict
from datetime import datetime

from sqlmodel import col, select

from pair.config import Config
from pair.features.meetings.wording import findings_of
from pair.features.remarks.card_fates import LATEST_PER_KIND, UNKNOWN, WORTH, order, welcome_of
from pair.features.remarks.tuning import counted_since
from pair.models.database import Db
from pair.models.meeting import Meeting
from pair.models.move import Move, standing_moves
from pair.models.note import last_note
from pair.models.promise import Promise
from pair.models.query_cache import cached_query
from pair.models.routine import Routine
from pair.models.run import Check
from pair.models.setting import settings_of
from pair.models.task import Task

MOST_SHOWN = 3
_READ = 300


def has_cause(db: Db, move: Move) -> bool:
    """Whether things are still as the card says."""
    cause = move.cause
    if "checks" in cause:
        check = db.get(Check, cause["checks"][0])
        return check is not None and check.result == "red"
    if "task" in cause:
        task = db.get(Task, cause["task"])
        return task is not None and task.state == cause["state"]
    if "promise" in cause:
        promise = db.get(Promise, cause["promise"])
        return promise is not None and promise.state == cause["state"]
    if "routine" in cause:
        routine = db.get(Routine, cause["routine"])
        is_same = routine and routine.name == cause["name"] and routine.corrected_at is None
        return bool(is_same and routine and routine.state == "proposed")
    if "meeting" in cause:
        meeting = db.get(Meeting, cause["meeting"])
        if meeting is None or cause.get("part") != "notes":
            return meeting is not None and meeting.state in ("near", "running")
        return bool(findings_of(db, meeting))
    if "note" in cause:
        note = last_note(db, move.project_id)
        return note is not None and [note.id, note.step] == cause["note"]
    return True


def next_moves(db: Db, config: Config, project: int, now: datetime) -> list[Move]:
    """The three best. It checks causes too, since no state changes while the daemon is down."""
    cards = [move for move in standing_moves(db, project, now) if move.state == "open" and has_cause(db, move)]
    cards.sort(key=lambda move: -order(move.kind, welcome(db, config, project, move.kind, now)))
    return cards[:MOST_SHOWN]


def welcome(db: Db, config: Config, project: int, kind: str, now: datetime) -> float:
    return welcome_of(fates_of(db, project, now).get(kind, Counter())) if config.auto_tune else UNKNOWN


def fates_of(db: Db, project: int, now: datetime) -> dict[str, Counter[str]]:
    """By kind. A card that the user never saw says nothing about them."""
    return _fates_since(db, project, counted_since(now, settings_of(db, project).tuning_reset_at))


@cached_query(Move.state, Move.answered_at, Move.seen_at)
def _fates_since(db: Db, project: int, since: datetime) -> dict[str, Counter[str]]:
    counted = col(Move.answered_at) > since, col(Move.seen_at).is_not(None), col(Move.state).in_(WORTH)
    query = select(Move.kind, Move.state).where(Move.project_id == project, *counted)
    states = defaultdict(list)
    for kind, state in db.exec(query.order_by(col(Move.number).desc()).limit(_READ)):
        states[kind].append(state)
    return {kind: Counter(found[:LATEST_PER_KIND]) for kind, found in states.items()}
