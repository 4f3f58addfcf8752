"""What the user is doing, as a typed belief.

A guess is worked out each time it is shown and is in no goal row, so no debrief, plan or model ever reads it.
"""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlmodel import col

from pair.config import Config
from pair.engine.contract.forget import FORGOTTEN
from pair.models.database import Db
from pair.models.meeting import takeover_ends
from pair.models.run import red_checks
from pair.models.session import (
    Goal,
    GoalSource,
    ReplacedGoal,
    Session,
    covered_ids,
    goal_of,
    last_worked,
    latest_session,
)
from pair.models.task import unfinished_tasks
from pair.models.work import commits_of, touches_of
from pair.phrasing import first_few
from pair.privacy.private import is_private
from pair.times import clock, json_time

Basis = Literal["observed", "inferred", "stated", "authorized"]

_GUESSED_FOR = timedelta(days=4)
_CLUE = 0.1


@dataclass(frozen=True)
class Belief:
    text: str
    basis: Basis
    confidence: float
    evidence: tuple[str, ...]
    # When it ends if the user does nothing more. One that is a task's ends with the task.
    expires_at: datetime | None
    superseded: tuple[ReplacedGoal, ...] = ()

    def as_json(self) -> dict[str, object]:
        return {
            "text": self.text,
            "basis": self.basis,
            "confidence": self.confidence,
            "evidence": self.evidence,
            "expiresAt": json_time(self.expires_at),
            "superseded": [{**asdict(old), "at": json_time(old.at)} for old in self.superseded],
        }


def basis_of(goal: Goal) -> Basis:
    return "stated" if goal.source in (GoalSource.YOU, GoalSource.LAST_SESSION) else "observed"


def belief_of(db: Db, config: Config, project: int, now: datetime) -> Belief | None:
    """The session's goal, or else that of a task which the user asked for, or else a guess."""
    session = latest_session(db, project)
    if session is None:
        return None
    goal = goal_of(db, session)
    return _held(db, config, session, goal, now) or _authorized(db, goal) or guess_of(db, config, session, now)


def _held(db: Db, config: Config, session: Session, goal: Goal, now: datetime) -> Belief | None:
    is_stated = basis_of(goal) == "stated"
    ends_at = session.ended_at or session.active_at + timedelta(minutes=config.idle_minutes)
    if is_stated and (session.ended_by_itself or not session.ended_at):
        ends_at = takeover_ends(db, session.project_id, ends_at, now)
    if not goal.text or now >= ends_at:
        return None
    reasons: dict[str | None, str] = {
        GoalSource.YOU: f"You said so at {clock(goal.set_at or now, now)}",
        GoalSource.LAST_SESSION: "You said so in the last session",
        GoalSource.BRANCH: f"From the branch {session.branch or ''}".rstrip(),
    }
    why = reasons.get(goal.source, f"From {goal.source}")
    confidence = 1.0 if is_stated else 0.7 if goal.source == GoalSource.BRANCH else 0.9
    return Belief(goal.text, basis_of(goal), confidence, (why,), ends_at, tuple(goal.superseded))


def _authorized(db: Db, goal: Goal) -> Belief | None:
    for task in reversed(unfinished_tasks(db, goal.project_id)):
        why = f"Your {task.authority}, for task {task.number} alone"
        return Belief(task.title, "authorized", 1.0, (why,), None, tuple(goal.superseded))
    return None


def guess_of(db: Db, config: Config, session: Session, now: datetime) -> Belief | None:
    """From this session's work or, before there is any, the last one's. One that the user corrected is not repeated."""
    goal = goal_of(db, session)
    worked = session if session.worked_at else last_worked(db, session.project_id)
    if worked is None or now >= (expires_at := worked.active_at + _GUESSED_FOR):
        return None
    clues = [clue for clue in (*_left_goal(db, session, now), *_clues(db, config, worked)) if FORGOTTEN not in clue[0]]
    refused = {old.text for old in goal.superseded}
    if not clues or (goal.state == "declined" and any(old.basis == "inferred" for old in goal.superseded)):
        return None
    text, confidence, _ = next((clue for clue in clues if clue[0] not in refused), ("", 0.0, ""))
    confidence = round(min(confidence + _CLUE * (len(clues) - 1), 0.6), 1)
    evidence = tuple(why for *_, why in clues)
    return Belief(text, "inferred", confidence, evidence, expires_at, tuple(goal.superseded)) if text else None


def _left_goal(db: Db, session: Session, now: datetime) -> list[tuple[str, float, str]]:
    """A stated goal outlasts a long break or a night as a guess, unless the user ended its session themselves."""
    with_work = col(Session.worked_at).is_not(None)
    before = (
        session
        if goal_of(db, session).text
        else latest_session(db, session.project_id, Session.id < session.id, with_work)
    )
    if before is None or (session.fresh and before is not session) or (before.ended_at and not before.ended_by_itself):
        return []
    goal = goal_of(db, before)
    if not goal.text or basis_of(goal) != "stated":
        return []
    return [(goal.text, 0.5, f"It was your goal until {clock(before.active_at, now)}")]


def _clues(db: Db, config: Config, session: Session) -> list[tuple[str, float, str]]:
    """Each is a goal, how sure it is alone, and its evidence."""
    covered = covered_ids(db, session)
    red = [check.name for check in red_checks(db, session.id) if check.kind == "test"]
    commits = commits_of(db, covered)
    edited = (touch.file for touch in touches_of(db, covered) if touch.edited_at)
    files = [file for file in dict.fromkeys(edited) if not is_private(file, config.private)]
    clues = []
    if red:
        clues.append((f"get {first_few(red, 1)} passing", 0.4, f"Red: {first_few(red)}"))
    if commits:
        clues.append((f"go on from “{commits[0].subject}”", 0.3, f"Commit {commits[0].hash[:7]}"))
    if files:
        clues.append((f"work on {files[0]}", 0.2, f"Edited: {first_few(files)}"))
    return clues
