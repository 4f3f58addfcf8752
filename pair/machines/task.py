"""The `task` machine: all background work.

Invariants:
- A task exists only by the user's own command or yes, which it records, or to write a note that their session lacks.
- It is bounded in time and in restarts, and takes its processes with it when it stops.
- One that changes the world is never repeated after a crash: it is blocked until the user has looked.
- Its result reaches the user through the gate, in a later session if need be.
"""

from datetime import datetime, timedelta

from pair.engine.lifecycle import Edge, Lifecycle, Timeout
from pair.engine.turn import Turn
from pair.models.task import UNFINISHED, Task, unfinished_tasks

AT_ONCE = 3
_STARTS = 3
BLOCKED_FOR = timedelta(days=7)


def has_a_slot(task: Task, turn: Turn) -> bool:
    return sum(other.state == "running" for other in unfinished_tasks(turn.db, task.project_id)) < AT_ONCE


def resumes_itself(task: Task, turn: Turn) -> bool:
    return task.recovery == "resume"


def changes_the_world(task: Task, turn: Turn) -> bool:
    return task.recovery == "inspect"


def has_starts_left(task: Task, turn: Turn) -> bool:
    return task.starts < _STARTS


def out_of_time(task: Task, turn: Turn) -> datetime | None:
    """when its own time limit is up"""
    return task.started_at + timedelta(seconds=task.limit_seconds) if task.started_at and task.limit_seconds else None


def left_blocked(task: Task, turn: Turn) -> datetime:
    """7 days after it last ran"""
    return (task.started_at or task.created_at) + BLOCKED_FOR


TASK = Lifecycle(
    "task",
    Task,
    states={
        "queued": "It waits for one of the project's three slots.",
        "running": "Its job is under way.",
        "blocked": "It needs something from the user.",
        "completed": "It has a result.",
        "failed": "It has a reason instead.",
        "cancelled": "The user stopped it, or left it blocked.",
    },
    edges=[
        Edge("start", ["queued"], "running", guard=has_a_slot, then="begin"),
        Edge("block", ["running"], "blocked"),
        Edge("approve", ["blocked"], "queued"),
        Edge("recover", ["running"], None, guard=resumes_itself, then="go_on"),
        Edge("recover", ["running"], "blocked", guard=changes_the_world, then="ask_for_a_look"),
        Edge("recover", ["running"], "queued", guard=has_starts_left),
        Edge("recover", ["running"], "failed", then="give_up"),
        Edge("complete", ["running", "blocked"], "completed", then="end"),
        Edge("fail", ["running"], "failed", then="end"),
        Edge("time_out", ["running"], "failed", then="time_out"),
        Edge("lapse", ["blocked"], "cancelled", then="lapse"),
        Edge("cancel", UNFINISHED, "cancelled", then="end"),
    ],
    timeouts=[Timeout("time_out", ["running"], out_of_time), Timeout("lapse", ["blocked"], left_blocked)],
    on_exit={"running": "stop_work"},
    current=unfinished_tasks,
)
