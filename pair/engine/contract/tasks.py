"""What a feature declares so that its work can run as a background task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from pair.engine.turn import Turn
from pair.models.task import Task

Hook = Callable[[Turn, Task], None]


def _nothing(turn: Turn, task: Task) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class TaskKind:
    name: str
    # A dataclass. Emitting `TaskAsked` with an instance asks for a task of this kind, and `Task.read` gives it back.
    params: type
    # After a crash: `repeat` it, `resume` it from its feature's rows, or have the user `inspect` what it changed.
    recovery: Literal["repeat", "resume", "inspect"]
    limit_seconds: float | None = None
    # Starts its job: for the first time, after a crash, or after the user's `/approve`.
    start: Hook
    # It has completed, failed or been cancelled.
    clean_up: Hook = _nothing
    # Its row has been made. It may have to wait for a slot before it starts.
    on_queued: Hook = _nothing
    # A remark has told the user that it completed.
    on_announced: Hook = _nothing
    # The commands that the Working view offers for an unfinished one, beside `approve` and `cancel`.
    actions: Sequence[str] = ()
