"""The Working view: what waits for the user's word, what runs, what is scheduled, and what has just ended."""

from dataclasses import replace
from datetime import datetime, timedelta

from sqlmodel import col

from pair.config import Config
from pair.engine.contract.views import Item
from pair.features.meetings.wording import meeting_items
from pair.features.promises.wording import due_items, item_of
from pair.features.routines.learning import routine_items
from pair.features.views.view import View
from pair.models.approval import open_approvals
from pair.models.database import Db
from pair.models.knowledge import waiting_proposals
from pair.models.promise import promises_of
from pair.models.race import latest_race
from pair.models.suggestion import on_offer
from pair.models.task import Task, latest_tasks, unfinished_tasks
from pair.place import Place
from pair.times import clock

_ENDED = 5
_ENDED_WITHIN = timedelta(days=7)
_EVIDENCE_LINES = 6
_MARKS = {"queued": "○", "running": "●", "blocked": "!", "completed": "✓", "failed": "✗", "cancelled": "·"}


def working_view(db: Db, config: Config, project: int, now: datetime) -> View:
    unfinished = unfinished_tasks(db, project)
    ended = latest_tasks(db, project, _ENDED, col(Task.ended_at) > now - _ENDED_WITHIN)
    sections = {
        "Needs you": [*(_task(task, now) for task in unfinished if task.state == "blocked"), *_asks(db, project, now)],
        "Running": [_task(task, now) for task in unfinished if task.state != "blocked"],
        "Scheduled": [
            replace(item, mark="○") for item in (*due_items(db, project, now), *meeting_items(db, project, now))
        ],
        "Ended": [_task(task, now) for task in ended],
    }
    return View("working", sections)


def _task(task: Task, now: datetime) -> Item:
    when = f" at {clock(task.ended_at, now)}" if task.ended_at else f", {task.progress}" if task.progress else ""
    lines = [line for line in task.evidence.splitlines() if line.strip("✓✗○ ") not in task.result]
    evidence = [
        task.needs or task.result,
        *lines[:_EVIDENCE_LINES],
        "…" * bool(lines[_EVIDENCE_LINES:]),
        "" if task.ended_at else f"Authorized by your {task.authority}",
    ]
    actions = [f"approve {task.number}"] * (task.state == "blocked")
    actions += ["debrief facts"] * (task.kind == "debrief" and not task.ended_at)
    actions += ["race status"] * (task.kind == "race" and not task.ended_at)
    actions.append(task.action if task.ended_at else f"cancel {task.number}")
    return Item(
        f"Task {task.number}, {task.title}: {task.state}{when}",
        "\n".join(filter(None, evidence)),
        tuple(filter(None, actions)),
        task.place,
        _MARKS[task.state],
    )


def _asks(db: Db, project: int, now: datetime) -> list[Item]:
    # `no` comes first: one key on an old card must not approve a later command.
    items = [
        Item("May the Partner run this?", f"Asked at {clock(one.asked_at, now)}", ("no", "yes"), code=(one.command,))
        for one in open_approvals(db, project)
    ]
    race = latest_race(db, project)
    if race and race.state == "confirming" and race.baseline and not race.task_id:
        actions = "race status", "race yes", "race stop"
        items.append(Item(f"Start the race? {race.terms.goal}", f"Check: `{race.terms.check}`", actions))
    items += [
        Item(
            f"Proposal {one.number}, a {one.kind}: {one.text}",
            f"From {one.source or 'an agent'}" + (f"\nReason: {one.reason}" if one.reason else ""),
            (f"proposal yes {one.number}", f"proposal no {one.number}"),
        )
        for one in waiting_proposals(db, project)
    ]
    # No action: `/accept` takes whichever change is on the screen, which need not be this one.
    items += [
        Item(
            f"A change is on offer: {one.title}",
            ":Pair keep writes it" if one.is_whole_file else ":Pair accept takes it, and :Pair dismiss drops it",
            place=Place(one.file, max(one.first, 1)),
        )
        for one in on_offer(db, project)
    ]
    items += [item_of(promise, now) for promise in promises_of(db, project, "proposed")]
    items += routine_items(db, project, "proposed")
    return [replace(item, mark="?") for item in items]
