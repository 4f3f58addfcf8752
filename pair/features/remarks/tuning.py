"""Bars and the budget: a talk level's figures, moved by the user's verdicts."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from pair.config import Level

WINDOW = timedelta(days=30)
LATEST_PER_TRIGGER = 20
BAR_VERDICTS = 5
BUDGET_VERDICTS = 10
HOUR = timedelta(hours=1)
_LOWEST_BAR, _HIGHEST_BAR = 3, 9


class Budget(NamedTuple):
    per_hour: int
    gap: timedelta

    def free_at(self, shown: Sequence[datetime], now: datetime) -> datetime:
        """When the next remark may be said, given when the latest were."""
        recent = sorted((at for at in shown if at <= now), reverse=True)
        after_gap = [at + self.gap for at in recent[:1]]
        after_hour = [at + HOUR for at in recent[self.per_hour - 1 : self.per_hour]]
        return max([now, *after_gap, *after_hour])


BARS: dict[Level, int] = {"quiet": 8, "normal": 6, "chatty": 4}
BUDGETS: dict[Level, Budget] = {
    "quiet": Budget(2, timedelta(minutes=15)),
    "normal": Budget(6, timedelta(minutes=3)),
    "chatty": Budget(15, timedelta(seconds=90)),
}


class Tally(NamedTuple):
    useful: int = 0
    noise: int = 0
    ignored: int = 0

    @classmethod
    def of(cls, states: Sequence[str]) -> "Tally":
        counts = Counter(states)
        return cls(counts["useful"], counts["noise"], counts["ignored"])

    @property
    def verdicts(self) -> int:
        return sum(self)

    @property
    def kept(self) -> Fraction | None:
        return Fraction(self.useful, self.verdicts) if self.verdicts else None


class Basis(NamedTuple):
    """The verdicts that a figure follows, and whether they are the project's own."""

    tally: Tally
    own: bool


def round_half_up(number: Fraction) -> int:
    return math.floor(number + Fraction(1, 2))


def bar_shift(tally: Tally) -> int:
    if tally.kept is None or tally.verdicts < BAR_VERDICTS:
        return 0
    percent = tally.kept * 100
    return 2 if percent < 25 else 1 if percent < 40 else 0 if percent <= 75 else -1


def budget_factor(tally: Tally) -> Fraction:
    """The remarks per hour are multiplied by it, and the gap divided."""
    if tally.kept is None or tally.verdicts < BUDGET_VERDICTS:
        return Fraction(1)
    percent = tally.kept * 100
    return Fraction(2 if percent < 30 else 3 if percent < 50 else 4 if percent <= 80 else 6, 4)


@dataclass(frozen=True)
class Tuning:
    """`own` and `everywhere` hold each trigger's latest verdicts, in this project and in all."""

    level: Level
    automatic: bool
    own: Mapping[str, Tally]
    everywhere: Mapping[str, Tally]

    def bar_basis(self, trigger: str) -> Basis:
        return _basis(self.own.get(trigger, Tally()), self.everywhere.get(trigger, Tally()), BAR_VERDICTS)

    @property
    def budget_basis(self) -> Basis:
        return _basis(_total(self.own), _total(self.everywhere), BUDGET_VERDICTS)

    def bar(self, trigger: str) -> int:
        shift = bar_shift(self.bar_basis(trigger).tally) if self.automatic else 0
        return min(max(BARS[self.level] + shift, _LOWEST_BAR), _HIGHEST_BAR)

    @property
    def budget(self) -> Budget:
        usual, factor = BUDGETS[self.level], budget_factor(self.budget_basis.tally) if self.automatic else Fraction(1)
        return Budget(max(round_half_up(usual.per_hour * factor), 1), usual.gap * factor.denominator / factor.numerator)

    def kept(self, trigger: str) -> float:
        """How the user took this kind lately. With no verdicts, or no tuning, it is even."""
        kept = self.bar_basis(trigger).tally.kept if self.automatic else None
        return 0.5 if kept is None else float(kept)


def _basis(own: Tally, everywhere: Tally, enough: int) -> Basis:
    return Basis(own, True) if own.verdicts >= enough else Basis(everywhere, False)


def _total(tallies: Mapping[str, Tally]) -> Tally:
    return Tally(*(sum(counts) for counts in zip(*tallies.values(), strict=True)))


def counted_since(now: datetime, reset_at: datetime | None) -> datetime:
    """The window's start. It moves by whole minutes, so that what was counted from it holds for a while."""
    start = (now - WINDOW).replace(second=0, microsecond=0)
    return max(start, reset_at or start)
