"""The trigger by which Pair proposes a routine."""

from datetime import timedelta

from pair.engine.contract.triggers import DEALT_WITH, CardKind, Cause, Trigger
from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.remark import Moment
from pair.models.routine import Routine


class ProposedRoutine(Cause, frozen=True):
    routine: int
    name: str
    # Whether the remark quotes its commands. They are never accepted unseen.
    is_quoted: bool = False

    # Its evidence is the commands that taking it accepts, so none may be cut off.
    card = CardKind(
        "routine",
        priority=5,
        lasts=timedelta(days=14),
        shows_all_evidence=True,
        reversals={"routine accept": "routine decline"},
    )

    def hint(self, db: Db, prefix: str) -> str:
        return f" {prefix}routine " + (f"accept {self.name} keeps them." if self.is_quoted else "shows them.")

    def still_holds(self, db: Db, project: int) -> bool:
        routine = db.get(Routine, self.routine)
        if routine is None or routine.corrected_at:
            return False
        return routine.state == "proposed" and routine.name == self.name

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        routine = turn.db.get(Routine, self.routine)
        return DEALT_WITH if routine and routine.told_at else super().reason_to_drop(turn, moment)

    def on_said(self, turn: Turn, moment: Moment) -> None:
        turn.db.get_one(Routine, self.routine).told_at = turn.now


ROUTINE_FOUND = Trigger(
    "routine",
    "the user ran the same commands in three sessions",
    [ProposedRoutine],
    lasts=timedelta(minutes=65),
    rule_score=6,
)
