"""The trigger by which Pair proposes steps, or says that one is done."""

from datetime import timedelta

from pair.engine.contract.triggers import Cause, Trigger
from pair.engine.turn import Turn
from pair.features.plans.steps import agree_to_steps
from pair.models.database import Db
from pair.models.plan import plan_of
from pair.models.remark import Moment


class _AboutRevision(Cause, frozen=True):
    revision: int

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        return None if plan_of(turn.db, moment.session_id).revision == self.revision else "the plan changed"


class StepsProposed(_AboutRevision, frozen=True):
    def on_said(self, turn: Turn, moment: Moment) -> None:
        """Doing nothing keeps the steps, so they are the plan from the moment that they are said."""
        agree_to_steps(turn, moment.session_id)

    def hint(self, db: Db, prefix: str) -> str:
        editing = "p edits the steps" if prefix == "/" else f"{prefix}plan A; B sets your own"
        return f"\n·· {editing} · {prefix}plan off drops them"


class StepsDone(_AboutRevision, frozen=True):
    steps: list[int]

    shown_seconds = 8


PLAN_NEWS = Trigger(
    "plan",
    "the steps were proposed, or one is done",
    [StepsProposed, StepsDone],
    lasts=timedelta(minutes=30),
    has_bar=False,
    expects_answer=False,
)
