"""The triggers that are about a failing test or command, and their causes."""

from datetime import timedelta

from pair.engine.contract.triggers import CardKind, Cause, Trigger
from pair.engine.turn import Turn
from pair.features.alerts import examples
from pair.models.database import Db
from pair.models.move import Move
from pair.models.remark import Moment
from pair.models.run import Check, red_checks_like
from pair.models.session import Session
from pair.models.work import touches_of
from pair.workspace.file_names import is_source


class RedChecks(Cause, frozen=True):
    """Tests or commands that fail, by id. The moment is about the first."""

    checks: list[int]

    # No to an investigation is not no to hearing of the error. The next session has its own failures.
    card = CardKind("error", priority=6.5, declining_silences=False, ends_with_session=True)

    def still_holds(self, db: Db, project: int) -> bool:
        check = db.get(Check, self.checks[0])
        return check is not None and check.result == "red"

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        if not self.still_holds(turn.db, moment.project_id):
            return "it no longer fails"
        if moment.trigger == REPEATED_ERROR.name and not red_checks_like(turn.db, moment.session_id, moment.failure):
            return "it fails in another way now"
        if moment.trigger == REPEATED_ERROR.name and _has_saved_since(turn.db, moment):
            return "you have changed the code since that run"
        if moment.trigger == STALL.name and turn.db.get_one(Session, moment.session_id).active_at > moment.offered_at:
            return "you went on"
        return None

    def card_key(self, moment: Moment) -> str:
        return f"check:{self.checks[0]}"

    def is_answered_by(self, card: Move, moment: Moment) -> bool:
        """One investigation is enough, unless the test has broken once more."""
        was_investigated = card.state == "carried_through" and card.task_id is not None
        return super().is_answered_by(card, moment) or (was_investigated and moment.trigger != REGRESSION.name)


def _has_saved_since(db: Db, moment: Moment) -> bool:
    sources = (touch for touch in touches_of(db, [moment.session_id]) if touch.edited_at and is_source(touch.file))
    return any(touch.saved_at and touch.saved_at > moment.offered_at for touch in sources)


REGRESSION = Trigger(
    "regression",
    "a test fails on save that passed on the save before",
    [RedChecks],
    # It outlasts a spent hour's budget.
    lasts=timedelta(minutes=65),
    rule_score=8,
    urgent=True,
    examples=examples.REGRESSION,
)
REPEATED_ERROR = Trigger(
    "repeated_error",
    "the same failure came again",
    [RedChecks],
    lasts=timedelta(minutes=30),
    rule_score=7,
    urgent=True,
    examples=examples.REPEATED_ERROR,
)
FAILED_COMMAND = Trigger(
    "failed_command",
    "a command failed while the user looked elsewhere",
    [RedChecks],
    # It is offered 4 s after the failure, and is news until 120 s after.
    lasts=timedelta(seconds=116),
    rule_score=6,
    urgent=True,
    examples=examples.FAILED_COMMAND,
)
EDIT_WHILE_RED = Trigger(
    "edit_while_red",
    "the user edits a file that the red run does not name",
    [RedChecks],
    lasts=timedelta(minutes=5),
    rule_score=5,
    urgent=True,
    examples=examples.EDIT_WHILE_RED,
)
STALL = Trigger(
    "stall",
    "nothing has happened for 90 s after a failure",
    [RedChecks],
    lasts=timedelta(minutes=10),
    rule_score=4,
    sheddable=True,
    examples=examples.STALL,
)
CRASH = Trigger(
    "crash",
    "a program crashed while the user looked elsewhere, or far down its stack from their own code",
    [RedChecks],
    lasts=timedelta(minutes=10),
    rule_score=7,
    urgent=True,
)
ALL = (REGRESSION, CRASH, REPEATED_ERROR, FAILED_COMMAND, EDIT_WHILE_RED, STALL)
