"""The trigger by which the user hears that a task has ended or needs them."""

from datetime import timedelta

from pair.engine.contract.triggers import DEALT_WITH, CardKind, Cause, Trigger
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.move import UNDER_WAY, Move
from pair.models.remark import Moment
from pair.models.task import Task


class TaskInState(Cause, frozen=True):
    task: int
    state: str

    card = CardKind("task", priority=7, lasts=timedelta(days=7))

    def still_holds(self, db: Db, project: int) -> bool:
        task = db.get(Task, self.task)
        return task is not None and task.state == self.state

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        task = turn.db.get(Task, self.task)
        return DEALT_WITH if task and task.told_at else super().reason_to_drop(turn, moment)

    def on_said(self, turn: Turn, moment: Moment) -> None:
        turn.db.get_one(Task, self.task).told_at = turn.now

    def is_answered_by(self, card: Move, moment: Moment) -> bool:
        """A task that is blocked once more needs a new yes."""
        return card.state == "declined" or (card.state in UNDER_WAY and self.state != "blocked")

    def blocked_task(self) -> int | None:
        return self.task if self.state == "blocked" else None


TASK_NEWS = Trigger(
    "task",
    "a background task has a result, or needs the user",
    [TaskInState],
    lasts=timedelta(minutes=30),
    has_bar=False,
    waits_for_budget=False,
)
