"""A missing note as a task. The session's own deadlines go on trying, until the task is cancelled."""

from dataclasses import dataclass

from pair import events
from pair.engine.contract.tasks import TaskKind
from pair.engine.routes import Routes
from pair.engine.turn import Turn
from pair.features.tasks import events as tasks
from pair.models.session import Session
from pair.models.task import Task, unfinished_tasks, why_no_room
from pair.times import clock

routes = Routes()


@dataclass(frozen=True)
class _MissingNote:
    session: int


def _task_for(turn: Turn, event: events.InSession) -> Task | None:
    notes = (task for task in unfinished_tasks(turn.db, event.project) if task.kind == LATE_NOTE.name)
    return next((task for task in notes if task.read(_MissingNote).session == event.session), None)


def _wait(turn: Turn, task: Task, reason: str | None = None) -> None:
    needs = f"/approve {task.number} tries the model now, and /debrief facts writes it without."
    turn.emit(tasks.TaskMoved(task.project_id, task.id, "its facts are kept", reason))
    turn.emit(tasks.TaskBlocked(task.project_id, task.id, needs, told=True))


@routes.on(events.SessionClosed)
def follow_note(turn: Turn, event: events.SessionClosed) -> None:
    session, task = turn.db.get_one(Session, event.session), _task_for(turn, event)
    if task and session.state == "noted":
        turn.emit(tasks.TaskFinished(event.project, task.id, True, "The note is written.", told=True))
    elif not task and session.facts is not None and not why_no_room(turn.db, event.project):
        title = f"the note of {(session.ended_at or turn.now).astimezone():%m-%d %H:%M}"
        authority = f"session's ending at {clock(session.ended_at or turn.now, turn.now)}"
        turn.emit(tasks.TaskAsked(event.project, title, authority, _MissingNote(session.id)))


def _try_again(turn: Turn, task: Task) -> None:
    session = turn.db.get(Session, task.read(_MissingNote).session)
    if session is None or session.state == "noted":
        result = "The note is written." if session else "Its session is forgotten."
        turn.emit(tasks.TaskFinished(task.project_id, task.id, session is not None, result, told=True))
    elif task.progress:
        turn.emit(events.DebriefWanted(task.project_id, session.id))
    else:
        # It is made just as the first try has failed.
        _wait(turn, task)


@routes.on(events.NoteFailed)
def note_failure(turn: Turn, event: events.NoteFailed) -> None:
    if task := _task_for(turn, event):
        _wait(turn, task, event.reason)


def _stop_trying(turn: Turn, task: Task) -> None:
    session = turn.db.get(Session, task.read(_MissingNote).session)
    if session and task.state == "cancelled":
        turn.emit(events.DebriefDropped(task.project_id, session.id))


LATE_NOTE = TaskKind(
    name="debrief",
    params=_MissingNote,
    recovery="resume",
    start=_try_again,
    clean_up=_stop_trying,
    is_asked_for=False,
    actions=["debrief facts"],
)
