"""What a session leaves that later ones show again: its promises, meetings, remarks, tasks, routines and red tests."""

from datetime import UTC, datetime

from sqlmodel import col, delete, func, select, update

from pair.features.routines.learning import actions_of
from pair.models.database import Db
from pair.models.knowledge import Proposal
from pair.models.meeting import Meeting
from pair.models.message import Message
from pair.models.plan import Step
from pair.models.promise import Promise, promises_where
from pair.models.race import Race
from pair.models.remark import Remark
from pair.models.routine import Routine, routines_of
from pair.models.run import OWN_ROUTES, Check, Run
from pair.models.session import Session
from pair.models.setting import Settings
from pair.models.suggestion import Ownership, Suggestion, pieces_of
from pair.models.task import Task
from pair.models.trail import Trail


def take_belongings(db: Db, session_id: int) -> list[str]:
    """Delete those that would not go with the session's row, and return the words by which copies of any are known."""
    session = db.get(Session, session_id)
    if session is None:
        return []
    parts = _take_agenda, _remarks, _doings, _take_trails, _take_work, _take_routines
    return [words for part in parts for words in part(db, session)]


def agenda_of(db: Db, session: Session) -> tuple[list[Meeting], list[Promise]]:
    """A session may idle out during a meeting, so a meeting belongs to each that has a line of its record."""
    typed = set(db.exec(select(Message.id).where(Message.session_id == session.id, Message.speaker == "you")))
    held = db.exec(select(Meeting).where(Meeting.project_id == session.project_id))
    meetings = [one for one in held if one.session_id == session.id or typed.intersection(one.typed)]
    from_them = col(Promise.meeting_id).in_([one.id for one in meetings])
    return meetings, promises_where(db, (col(Promise.session_id) == session.id) | from_them)


def _take_agenda(db: Db, session: Session) -> list[str]:
    meetings, promises = agenda_of(db, session)
    ids = [meeting.id for meeting in meetings]
    proposals = db.exec(select(Proposal).where(col(Proposal.meeting_id).in_(ids))).all()
    copies = [
        # A calendar's title is as much that of its other meetings.
        *(meeting.title for meeting in meetings if meeting.origin != "calendar"),
        *(text for found in promises for text in (found.text, found.quote)),
        *(text for found in proposals for text in (found.text, found.quote)),
        # A promise too short to be told by its words is told by its number.
        *(f"Promise {one.number}{rest}" for one in promises for rest in (f": {one.text}", " is due (")),
    ]
    db.exec(delete(Meeting).where(col(Meeting.id).in_(ids)))
    return copies


def _remarks(db: Db, session: Session) -> list[str]:
    """A rule words the same failure the same way in any session."""
    elsewhere = select(Remark.text).where(Remark.project_id == session.project_id, Remark.session_id != session.id)
    return list(db.exec(select(Remark.text).where(Remark.session_id == session.id, col(Remark.text).not_in(elsewhere))))


def _doings(db: Db, session: Session) -> list[str]:
    """Its steps, and the commands that no other session ran, as briefs and the ledger quote them."""
    elsewhere = select(Run.command).where(Run.project_id == session.project_id, Run.session_id != session.id)
    commands = db.exec(select(Run.command).where(Run.session_id == session.id, col(Run.command).not_in(elsewhere)))
    return [*db.exec(select(Step.text).where(Step.session_id == session.id)), *(f"`{one}`" for one in commands)]


def _take_trails(db: Db, session: Session) -> list[str]:
    """The trail of a session that took over from it has its edits too."""
    until, code = session.ended_at or datetime.max.replace(tzinfo=UTC), []
    for trail in db.exec(select(Trail).where(Trail.project_id == session.project_id)).all():
        its = [edit for edit in trail.edits if session.started_at <= datetime.fromisoformat(edit[2]) <= until]
        code += [line for edit in its for line in edit[3]]
        trail.edits = [edit for edit in trail.edits if edit not in its]
    return code


def work_of(db: Db, session: Session) -> tuple[list[Task], list[Race]]:
    """Tasks and races outlast sessions, so they are known by when they began."""

    def begun_in_it(row: Task | Race) -> bool:
        return session.started_at <= row.created_at <= (session.ended_at or row.created_at)

    races = list(filter(begun_in_it, db.exec(select(Race).where(Race.project_id == session.project_id))))
    # A race that was resumed later has a task of that time.
    theirs = {race.task_id for race in races}
    tasks = db.exec(select(Task).where(Task.project_id == session.project_id))
    return [task for task in tasks if begun_in_it(task) or task.id in theirs], races


def _take_work(db: Db, session: Session) -> list[str]:
    """The caller has stopped what was under way."""
    tasks, races = work_of(db, session)
    ids = [task.id for task in tasks]
    others = db.exec(select(Task).where(Task.project_id == session.project_id, col(Task.id).not_in(ids)))
    shared = {text for task in others for text in (task.title, task.result, task.needs)}
    texts = {text for task in tasks for text in (task.title, task.result, task.needs)}
    texts |= {piece.title for piece in pieces_of(db, ids)}
    texts |= {text for race in races for text in (race.terms.goal, f"Check: `{race.terms.check}`")}
    setups = col(Settings.setup).in_([race.terms.setup for race in races])
    db.exec(update(Settings).where(col(Settings.project_id) == session.project_id, setups).values(setup=""))
    db.exec(delete(Race).where(col(Race.id).in_([race.id for race in races])))
    db.exec(delete(Ownership).where(col(Ownership.task_id).in_(ids)))
    db.exec(update(Suggestion).where(col(Suggestion.task_id).in_(ids)).values(task_id=None))
    db.exec(delete(Task).where(col(Task.id).in_(ids)))
    return [*texts - shared]


def routines_only_of(db: Db, session: Session) -> list[Routine]:
    """Those with a step or a name that the user ran or typed in this session, and in no other."""
    routines = routines_of(db, session.project_id)
    return [one for one in routines if any(_is_only_in(db, session, words) for words in _words_of(one))]


def _words_of(routine: Routine) -> list[str]:
    return [routine.name, *(step.command for step in routine.invocations)]


def _is_only_in(db: Db, session: Session, words: str) -> bool:
    ran = Run.project_id == session.project_id, Run.command == words, col(Run.route).not_in(OWN_ROUTES)
    typed = Message.project_id == session.project_id, Message.speaker == "you", func.instr(Message.text, words) > 0
    changing = col(Message.text).ilike("%routine%edit%") | col(Message.text).ilike("%routine%rename%")
    sessions = {
        *db.exec(select(Run.session_id).where(*ran)),
        *db.exec(select(Message.session_id).where(*typed, changing)),
    }
    return sessions == {session.id}


def _take_routines(db: Db, session: Session) -> list[str]:
    """One that other sessions have taught as well only stops citing this one."""
    gone = routines_only_of(db, session)
    for routine in routines_of(db, session.project_id):
        routine.cites = [cite for cite in routine.cites if cite[0] != session.id]
    copies = [text for one in gone for text in (one.name, f"routine {one.name}", *actions_of(one))]
    copies += [f"`{step.command}`" for one in gone for step in one.invocations]
    db.exec(delete(Routine).where(col(Routine.id).in_([one.id for one in gone])))
    return copies


def take_red_tests(db: Db, session_id: int) -> list[str]:
    """Later sessions start with them. Returns the words of those that no other session has run."""
    failed_in_it = col(Check.run_id).in_(select(Run.id).where(Run.session_id == session_id))
    its_own = db.exec(select(Check).where(failed_in_it)).all()
    elsewhere = ~failed_in_it | ((Check.result == "green") & (Check.session_id != session_id))
    same = col(Check.project_id).in_({check.project_id for check in its_own})
    shared = {text for check in db.exec(select(Check).where(same, elsewhere)) for text in (check.name, check.message)}
    texts = {text for check in its_own if check.session_id != session_id for text in (check.name, check.message)}
    db.exec(delete(Check).where(failed_in_it, col(Check.result) != "green"))
    db.exec(update(Check).where(failed_in_it).values(command="", message=""))
    return [*texts - shared]
