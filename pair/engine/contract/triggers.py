"""What a feature declares so that Pair can speak unasked: its triggers, their causes, and the cards that they make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import reduce
from operator import or_
from typing import ClassVar, Self

from pydantic import BaseModel

from pair.engine.turn import Turn
from pair.models.database import Db
from pair.models.move import UNDER_WAY, Move
from pair.models.remark import Moment
from pair.models.typed_json import from_stored

# As a command's `choices`, this stands for the names of all features' triggers.
TRIGGER_NAMES = ("<trigger>",)
DEALT_WITH = "you have dealt with it"
_HIGHEST_RULE_SCORE = 9


@dataclass(frozen=True)
class CardKind:
    """A kind of card in the Now view. Pair learns how welcome each kind is."""

    name: str
    # Higher goes first, until the user's answers say otherwise: 8 for what cannot wait, 5 for Pair's own ideas.
    priority: float
    lasts: timedelta = timedelta(days=1)
    # Whether it also goes when its moment expires, and when its session ends.
    ends_with_moment: bool = False
    ends_with_session: bool = False
    # Whether declining it also keeps Pair from saying the same thing again.
    declining_silences: bool = True
    shows_all_evidence: bool = False
    # By the first two words of a command, those of the command that takes it back.
    reversals: Mapping[str, str] = field(default_factory=dict)


class Cause(BaseModel, frozen=True, extra="forbid", defer_build=True):
    """Why a moment was offered. A subclass's fields are stored with the moment and its card."""

    # The kind of card that a moment with an action makes. By default it is a plain one, named after the trigger.
    card: ClassVar[CardKind | None] = None
    # How long an editor shows the remark, if not for the usual time.
    shown_seconds: ClassVar[int | None] = None

    @classmethod
    def of(cls, row: Moment | Move) -> Self:
        return from_stored(row.cause, cls)

    def still_holds(self, db: Db, project: int) -> bool:
        """Whether things are still as they were. Once they are not, its card goes and its moment is dropped."""
        return True

    def reason_to_drop(self, turn: Turn, moment: Moment) -> str | None:
        """Why the moment should no longer be said, for the ledger. The gate asks before each of its steps."""
        return None if self.still_holds(turn.db, moment.project_id) else DEALT_WITH

    def on_said(self, turn: Turn, moment: Moment) -> None:
        """The gate has let the moment through."""

    def on_visited(self, turn: Turn, moment: Moment) -> None:
        """The user has jumped to the remark's place."""

    def hint(self, db: Db, prefix: str) -> str:
        """What follows the remark's words: the commands that answer it. They start with `prefix`, `/` or `:Pair `."""
        return ""

    def card_key(self, moment: Moment) -> str:
        """Moments with the same card key share a card."""
        return moment.key

    def is_answered_by(self, card: Move, moment: Moment) -> bool:
        """Whether what the user did with an earlier card for the same thing makes a new one needless."""
        return card.state in (*UNDER_WAY, "declined")

    def blocked_task(self) -> int | None:
        """The task that taking its card lets go on."""
        return None


@dataclass(frozen=True)
class Example:
    """A labelled moment, on which a model is tested before it may score real ones."""

    goal: str
    evidence: str
    worth_saying: bool


@dataclass(frozen=True)
class Trigger:
    """A kind of moment at which Pair might speak."""

    name: str
    # What it means, for the Watcher and for `/why`.
    meaning: str
    # The classes of cause that it is offered with. No two may have the same fields.
    causes: Sequence[type[Cause]]
    # How long it competes to be said.
    lasts: timedelta
    # None when only a model can score it.
    rule_score: int | None = None
    # An urgent one needs only a pause in typing, and the others a break.
    urgent: bool = False
    # What the user set up themselves has no bar, only the budget.
    has_bar: bool = True
    # The result of what the user asked for does not.
    waits_for_budget: bool = True
    # Otherwise it only makes a card.
    spoken: bool = True
    # Otherwise it is a progress report, which counts neither as ignored nor as a repeat.
    expects_answer: bool = True
    # Whether a Watcher that is too slow may be spared it.
    sheddable: bool = False
    examples: Sequence[Example] = ()

    def score(self, repeats: int) -> int | None:
        """The rule's score. It rises each time the trigger fires again over one failure, so no bar shuts it off."""
        return self.rule_score and min(self.rule_score + repeats, _HIGHEST_RULE_SCORE)

    def cause_of(self, row: Moment | Move) -> Cause:
        return from_stored(row.cause, reduce(or_, self.causes))


class GateRule:
    """A feature's say in when any moment is said, whoever offered it. A subclass overrides what it needs."""

    def holds_back(self, turn: Turn, moment: Moment) -> str | None:
        """What the moment must wait for, such as `the meeting`. The feature emits `GateCheck` when that is over."""
        return None

    def rank_bonus(self, turn: Turn, moment: Moment) -> float:
        """From -1 to 1: how far it moves up among the moments that wait, in points of score."""
        return 0

    def needs_long_break(self, turn: Turn, moment: Moment) -> bool:
        return False
