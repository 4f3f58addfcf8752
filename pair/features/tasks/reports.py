"""Tasks in the Working view: blocked, running and lately ended."""

from collections.abc import Iterator
from datetime import timedelta

from sqlmodel import col

from pair.engine.contract.views import Item, Section, Viewing
from pair.models.task import Task, latest_tasks, unfinished_tasks
from pair.times import clock

_ENDED = 5
_ENDED_WITHIN = timedelta(days=7)
_EVIDENCE_LINES = 6
_MARKS = {"queued": "○", "running": "●", "blocked": "!", "completed": "✓", "failed": "✗", "cancelled": "·"}


def in_working(view: Viewing) -> Iterator[Section]:
    unfinished = unfinished_tasks(view.db, view.project)
    ended = latest_tasks(view.db, view.project, _ENDED, col(Task.ended_at) > view.now - _ENDED_WITHIN)
    yield Section("Needs you", 100, [_task(task, view) for task in unfinished if task.state == "blocked"])
    yield Section("Running", 200, [_task(task, view) for task in unfinished if task.state != "blocked"])
    yield Section("Ended", 400, [_task(task, view) for task in ended])


def _task(task: Task, view: Viewing) -> Item:
    progress = f", {task.progress}" if task.progress else ""
    when = f" at {clock(task.ended_at, view.now)}" if task.ended_at else progress
    lines = [line for line in (task.evidence if task.detail is None else task.detail).splitlines() if line.strip()]
    evidence = [task.needs or task.result, *lines[:_EVIDENCE_LINES]]
    if lines[_EVIDENCE_LINES:]:
        evidence.append("…")
    if task.ended_at:
        actions = [task.action]
    else:
        evidence.append(f"Authorized by your {task.authority}")
        approve = f"approve {task.number}" if task.state == "blocked" else ""
        actions = [approve, *view.features.tasks[task.kind].actions, f"cancel {task.number}"]
    return Item(
        f"Task {task.number}, {task.title}: {task.state}{when}",
        "\n".join(filter(None, evidence)),
        tuple(filter(None, actions)),
        task.place,
        _MARKS[task.state],
    )
