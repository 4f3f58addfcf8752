"""Forgetting a session takes the tasks that began in it."""

from collections.abc import Iterator

from sqlmodel import col, select

from pair.engine.contract.forget import Copies, Forget, SessionRows
from pair.events import Event
from pair.features.tasks.events import TaskCancelled
from pair.models.database import Db
from pair.models.machine import Row
from pair.models.session import Session
from pair.models.task import Task, unfinished_tasks


def _rows(db: Db, session: Session) -> list[Row]:
    tasks = db.exec(select(Task).where(Task.project_id == session.project_id))
    return [task for task in tasks if session.covers(task.created_at)]


def _warning(going: SessionRows) -> Iterator[str]:
    if numbers := [str(task.number) for task in going.of(Task) if not task.ended_at]:
        yield f"These unfinished tasks go with it: {', '.join(numbers)}"


def _stop(going: SessionRows) -> Iterator[Event]:
    return (TaskCancelled(task.project_id, task.id) for task in going.of(Task) if not task.ended_at)


def _stop_project(db: Db, project: int) -> Iterator[Event]:
    return (TaskCancelled(project, task.id) for task in unfinished_tasks(db, project))


def _erase(db: Db, going: SessionRows) -> Copies:
    tasks = going.of(Task)
    others = Task.project_id == going.session.project_id, col(Task.id).not_in([task.id for task in tasks])
    shared = {text for task in db.exec(select(Task).where(*others)) for text in (task.title, task.result, task.needs)}
    texts = {text for task in tasks for text in (task.title, task.result, task.needs)}
    return Copies([*texts - shared])


FORGET = Forget(rows=_rows, warning=_warning, rank=30, stop=_stop, erase=_erase, stop_project=_stop_project)
