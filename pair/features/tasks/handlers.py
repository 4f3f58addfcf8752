"""Queues, starts, blocks and ends background tasks, and tells the user their results. Also `/cancel` and `/approve`."""

from datetime import timedelta

from sqlmodel import col

from pair.engine.contract.tasks import Hook, TaskKind
from pair.engine.routes import Routes
from pair.engine.speech import on_wire, reply, say
from pair.engine.turn import Turn
from pair.errors import PairError
from pair.events import Changed, Greeting, InProject, Started
from pair.features.ledger.handlers import to_ledger
from pair.features.remarks.events import Offered, RemarkShown
from pair.features.tasks import events
from pair.features.tasks.triggers import TASK_NEWS, TaskInState
from pair.machines.task import AT_ONCE, BLOCKED_FOR, TASK
from pair.models.remark import Moment
from pair.models.session import live_session
from pair.models.task import UNFINISHED, Task, latest_tasks, unfinished_tasks, why_no_room
from pair.models.typed_json import to_stored
from pair.privacy.cleaning import cleaned

_NEWS_FOR = timedelta(days=7)
_STILL_WAITING = timedelta(minutes=1)

routes = Routes()


class _HookDue(events.AboutTask):
    """Runs a hook of the task's kind once the table has finished its move, since the hook may move other machines."""

    hook: Hook


@routes.on(_HookDue)
def run_hook(turn: Turn, event: _HookDue) -> None:
    event.hook(turn, turn.db.get_one(Task, event.task))


def _kind(turn: Turn, task: Task) -> TaskKind:
    return turn.live.features.tasks[task.kind]


@TASK.action
def begin(task: Task, turn: Turn) -> None:
    task.starts, task.started_at, task.needs = task.starts + 1, turn.clock, ""
    go_on(task, turn)


@TASK.action
def go_on(task: Task, turn: Turn) -> None:
    turn.emit(_HookDue(task.project_id, task.id, _kind(turn, task).start))


@TASK.action
def stop_work(task: Task, turn: Turn) -> None:
    turn.cancel(events.job_key(task.id))
    turn.emit_last(_SlotFreed(task.project_id))


def _reached(task: Task) -> str:
    return f" ({task.progress})" if task.progress else ""


@TASK.action
def ask_for_a_look(task: Task, turn: Turn) -> None:
    task.needs = (
        f"The daemon stopped while it ran{_reached(task)}. Look at what it did: "
        f"/approve {task.number} runs it again, and /cancel {task.number} drops it."
    )
    _offer(turn, task)


@TASK.action
def give_up(task: Task, turn: Turn) -> None:
    task.result = f"It was interrupted {task.starts} times."
    end(task, turn)


@TASK.action
def time_out(task: Task, turn: Turn) -> None:
    task.result = f"It had not finished within its limit of {(task.limit_seconds or 0) / 60:g} min{_reached(task)}."
    end(task, turn)


@TASK.action
def lapse(task: Task, turn: Turn) -> None:
    task.result = f"It was left blocked for {BLOCKED_FOR.days} days."
    end(task, turn)


@TASK.action
def end(task: Task, turn: Turn) -> None:
    task.ended_at, task.needs = turn.now, ""
    to_ledger(
        turn, task.project_id, "ran", f"task {task.number}, {task.title}: {task.state}. {task.result}", task.place
    )
    turn.emit(_HookDue(task.project_id, task.id, _kind(turn, task).clean_up))
    if task.state != "cancelled":
        _offer(turn, task)


class _SlotFreed(InProject):
    """A task has stopped running, so one that is queued may start."""


def _was_just_asked_for(turn: Turn, task: Task) -> bool:
    is_fresh = turn.now - (task.approved_at or task.created_at) < _STILL_WAITING
    return is_fresh and bool(turn.live.attached(task.project_id))


def _offer(turn: Turn, task: Task) -> None:
    session = live_session(turn.db, task.project_id)
    news = f"is blocked: {task.needs}" if task.needs else f"{task.state}: {task.result}"
    words = f"Task {task.number}, {task.title}, {news}"
    if task.told_at is None and task.state == "failed" and _was_just_asked_for(turn, task):
        # It is the answer to the user's command, which nothing may hold back.
        task.told_at = turn.now
        say(turn, task.project_id, words, "error", "both", place=on_wire(turn, task.project_id, task.place))
    elif session and task.told_at is None:
        turn.emit(
            Offered(
                task.project_id,
                session.id,
                TASK_NEWS,
                TaskInState(task=task.id, state=task.state),
                f"task:{task.id}",
                words,
                task.evidence or words,
                task.place,
                expires=False,
                action=f"approve {task.number}" if task.state == "blocked" else task.action or "working",
            )
        )


@routes.on(events.TaskAsked)
def queue(turn: Turn, event: events.TaskAsked) -> None:
    if reason := why_no_room(turn.db, event.project):
        raise PairError(reason)
    kind = next(kind for kind in turn.live.features.tasks.values() if kind.params is type(event.params))
    task = Task(
        project_id=event.project,
        number=Task.next_number(turn.db, event.project),
        kind=kind.name,
        title=cleaned(event.title),
        authority=cleaned(event.authority),
        params=to_stored(event.params),
        recovery=kind.recovery,
        limit_seconds=kind.limit_seconds,
        created_at=turn.now,
    )
    kind.on_queued(turn, TASK.create(turn, task))
    if not TASK.fire(turn, task, "start"):
        reply(turn, event.project, f"Task {task.number} is queued behind {AT_ONCE} that are running.")


@routes.on(_SlotFreed)
def start_next(turn: Turn, event: InProject) -> None:
    for task in unfinished_tasks(turn.db, event.project):
        TASK.fire(turn, task, "start")


@routes.on(Started)
def recover(turn: Turn, event: Started) -> None:
    for task in unfinished_tasks(turn.db):
        TASK.fire(turn, task, "recover")
        turn.emit_last(_SlotFreed(task.project_id))


def _unfinished(turn: Turn, event: events.AboutTask) -> Task | None:
    task = turn.db.get(Task, event.task)
    return task if task and task.state in UNFINISHED else None


@routes.on(events.TaskMoved)
def note_progress(turn: Turn, event: events.TaskMoved) -> None:
    if task := _unfinished(turn, event):
        task.progress, task.evidence = cleaned(event.progress), cleaned(event.evidence or task.evidence)
        turn.emit_last(Changed(event.project))


@routes.on(events.TaskBlocked)
def block(turn: Turn, event: events.TaskBlocked) -> None:
    if (task := _unfinished(turn, event)) and TASK.fire(turn, task, "block"):
        task.needs, task.told_at = cleaned(event.needs), turn.now if event.told else None
        _offer(turn, task)


@routes.on(events.TaskApproved)
def unblock(turn: Turn, event: events.TaskApproved) -> None:
    if (task := _unfinished(turn, event)) and TASK.fire(turn, task, "approve"):
        task.starts, task.told_at, task.approved_at = 0, None, turn.now
        TASK.fire(turn, task, "start")


@routes.on(events.TaskCancelled)
def call_off(turn: Turn, event: events.TaskCancelled) -> None:
    if task := _unfinished(turn, event):
        TASK.fire(turn, task, "cancel")


@routes.on(events.TaskFinished)
def finish(turn: Turn, event: events.TaskFinished) -> None:
    if (task := _unfinished(turn, event)) and task.state != "queued":
        task.result, task.evidence = cleaned(event.result), cleaned(event.evidence or task.evidence)
        task.detail = event.detail and cleaned(event.detail)
        task.action, task.told_at = event.action, turn.now if event.told else None
        TASK.fire(turn, task.point_at(event.place), "complete" if event.succeeded else "fail")


@routes.on(Greeting)
def offer_untold(turn: Turn, event: Greeting) -> None:
    untold = col(Task.told_at).is_(None), col(Task.state).in_(("completed", "failed", "blocked"))
    for task in latest_tasks(turn.db, event.project, AT_ONCE, *untold, Task.created_at > turn.now - _NEWS_FOR):
        _offer(turn, task)


@routes.on(RemarkShown)
def follow_remark(turn: Turn, event: RemarkShown) -> None:
    cause = turn.live.features.cause_of(turn.db.get_one(Moment, event.moment))
    if isinstance(cause, TaskInState) and cause.state == "completed":
        task = turn.db.get_one(Task, cause.task)
        _kind(turn, task).on_announced(turn, task)


def _chosen(turn: Turn, project: int, number: str, *states: str) -> Task:
    """The task of that number. With none, the only one that it could be."""
    candidates = [task for task in unfinished_tasks(turn.db, project) if task.state in states]
    chosen = [task for task in candidates if number in ("", str(task.number))]
    if len(chosen) != 1:
        listed = "; ".join(f"{task.number} {task.title}" for task in candidates)
        raise PairError(
            f"Give the number of one of these: {listed}." if listed else f"No task is {' or '.join(states)}."
        )
    return chosen[0]


@routes.command("cancel", "[N]")
def cancel(turn: Turn, project: int, number: str) -> None:
    """Stop a background task, and every process that it started."""
    task = _chosen(turn, project, number, *UNFINISHED)
    reply(turn, project, f"Task {task.number}, {task.title}, is cancelled.")
    turn.emit(events.TaskCancelled(project, task.id))


@routes.command("approve", "[N]")
def approve(turn: Turn, project: int, number: str) -> None:
    """Let a blocked task go on."""
    task = _chosen(turn, project, number, "blocked")
    reply(turn, project, f"Task {task.number}, {task.title}, goes on.")
    turn.emit(events.TaskApproved(project, task.id))
