"""The trigger behind the cards for what the user left unfinished."""

from datetime import timedelta

from pair.engine.contract.triggers import CardKind, Cause, Trigger
from pair.features.alerts.failure_triggers import RedChecks
from pair.features.pickup.settled_step import is_settled
from pair.models.database import Db
from pair.models.note import last_note


class FirstStep(Cause, frozen=True):
    # The last note's id, and the step that it says comes first.
    note: tuple[int, str]

    card = CardKind("unfinished", priority=6, ends_with_session=True)

    def still_holds(self, db: Db, project: int) -> bool:
        note = last_note(db, project)
        return note is not None and (note.id, note.step) == self.note and not is_settled(db, note)


UNFINISHED_WORK = Trigger(
    "unfinished",
    "work was left unfinished",
    [RedChecks, FirstStep],
    lasts=timedelta(minutes=30),
    has_bar=False,
    spoken=False,
)
