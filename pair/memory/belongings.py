"""What a session leaves that later ones show again: its promises, meetings, remarks, tasks and races."""

from sqlmodel import col, delete, select, update

from pair.models.database import Db
from pair.models.knowledge import Proposal
from pair.models.meeting import Meeting
from pair.models.promise import Promise, promises_where
from pair.models.race import UNDECIDED, Race
from pair.models.remark import Remark
from pair.models.session import Session
from pair.models.suggestion import Ownership, Suggestion
from pair.models.task import UNFINISHED, Task


def take_belongings(db: Db, session_id: int) -> list[str]:
    """Delete those that would not go with the session's row, and return the words by which copies of any are known."""
    session = db.get(Session, session_id)
    return [*_agenda(db, session), *_remarks(db, session), *_take_work(db, session)] if session else []


def _agenda(db: Db, session: Session) -> list[str]:
    meetings = db.exec(select(Meeting).where(Meeting.session_id == session.id)).all()
    ids = [meeting.id for meeting in meetings]
    promises = promises_where(db, (col(Promise.session_id) == session.id) | col(Promise.meeting_id).in_(ids))
    proposals = db.exec(select(Proposal).where(col(Proposal.meeting_id).in_(ids))).all()
    return [
        # A calendar's title is as much that of its other meetings.
        *(meeting.title for meeting in meetings if meeting.origin != "calendar"),
        *(text for found in promises for text in (found.text, found.quote)),
        *(text for found in proposals for text in (found.text, found.quote)),
        # A promise too short to be told by its words is told by its number.
        *(f"Promise {one.number}{rest}" for one in promises for rest in (f": {one.text}", " is due (")),
    ]


def _remarks(db: Db, session: Session) -> list[str]:
    """A rule words the same failure the same way in any session."""
    elsewhere = select(Remark.text).where(Remark.project_id == session.project_id, Remark.session_id != session.id)
    return list(db.exec(select(Remark.text).where(Remark.session_id == session.id, col(Remark.text).not_in(elsewhere))))


def _take_work(db: Db, session: Session) -> list[str]:
    """Tasks and races outlast sessions, so they are known by when they began. Those still under way stay."""

    def begun_in_it(row: Task | Race) -> bool:
        return session.started_at <= row.created_at <= (session.ended_at or row.created_at)

    every = db.exec(select(Task).where(Task.project_id == session.project_id)).all()
    tasks = {task.id for task in every if task.state not in UNFINISHED and begun_in_it(task)}
    decided = select(Race).where(Race.project_id == session.project_id, col(Race.state).not_in(UNDECIDED))
    goals = {race.id: race.terms.goal for race in db.exec(decided) if begun_in_it(race)}
    texts = {text for task in every if task.id in tasks for text in (task.title, task.result)} | {*goals.values()}
    shared = {text for task in every if task.id not in tasks for text in (task.title, task.result)}
    db.exec(delete(Race).where(col(Race.id).in_(goals)))
    db.exec(delete(Ownership).where(col(Ownership.task_id).in_(tasks)))
    db.exec(update(Suggestion).where(col(Suggestion.task_id).in_(tasks)).values(task_id=None))
    db.exec(delete(Task).where(col(Task.id).in_(tasks)))
    return [*texts - shared]
