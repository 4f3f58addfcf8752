"""What was measured of each attempt, and which one is kept."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from pair.models.race_terms import Terms, number
from pair.phrasing import counted

_NUMBER = re.compile(r"[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_CANNOT_START = re.compile(
    r"^\S*python[\d.]*: (?:No module named|can't open file|Error while finding module).*"
    r"|^\S*sh: (?:\d+: )?(?:cannot open|Can't open) .*|^ERROR: file or directory not found.*"
    r"|^g?make: \*\*\* No (?:rule to make target '[^']*'\.|targets specified).*|^npm \S+ Missing script.*"
    r"|^Error: Cannot find module '[^\n]*(?=\n(?!Require stack))|^error: could not find `Cargo.toml`.*",
    re.MULTILINE,
)


class Checked(BaseModel, frozen=True):
    """One run of the check or the guard. `code` is None when it did not end by itself."""

    code: int | None
    output: str = ""
    metric: float | None = None
    # Counts of tests, where the output tells them.
    passed: int | None = None
    failed: int | None = None

    @property
    def passes(self) -> bool:
        return self.code == 0

    @property
    def last_line(self) -> str:
        return self.output.strip().rpartition("\n")[2].strip()[:200]

    def why_unable(self) -> str:
        """Why the command could not run at all, as opposed to running and failing. Empty if it could."""
        if self.code is None:
            return "it did not finish in time"
        if self.code in (126, 127):
            return self.last_line or f"it exited {self.code}"
        found = None if self.passes or self.passed or self.failed else _CANNOT_START.search(self.output)
        return found[0][:200] if found else ""


class Attempt(BaseModel, frozen=True):
    racer: str
    # What the racer printed.
    output: str = ""
    # Why it made no submission, such as `it changed nothing`.
    absent: str = ""
    commit: str = ""
    files: int = 0
    added: int = 0
    removed: int = 0
    # The protected paths that it touched.
    touched: tuple[str, ...] = ()
    check: Checked | None = None
    guard: Checked | None = None
    # The constraint that the Partner holds it to break, with the line that does.
    breach: str = ""

    @property
    def size(self) -> int:
        return self.added + self.removed


class Verdict(NamedTuple):
    winner: Attempt | None
    why: str


def metric_in(found: str | None) -> float | None:
    """The last number, since a pattern with no group also matches its label, as in `p95: 21`."""
    numbers = _NUMBER.findall(found or "")
    value = float(numbers[-1].replace(",", "")) if numbers else math.nan
    return value if math.isfinite(value) else None


def meets(terms: Terms, checked: Checked) -> bool:
    return checked.passes and terms.is_past(checked.metric)


def shortfall(terms: Terms, checked: Checked, best: Checked) -> str:
    """Why a run of the check is no progress on `best`. Empty if it is."""
    if not checked.passes:
        return "the check fails"
    if checked.passed == 0 and (best.passed or best.failed):
        return "the check ran no test"
    # A new conftest.py or a line of settings can skip the red tests. With --allow, deleting one may be the goal.
    has_counts = checked.passed is not None and best.passed is not None and not terms.allow
    if has_counts and best.failed and (checked.passed or 0) <= (best.passed or 0):
        return "the red tests were skipped, not mended"
    if not terms.metric:
        return ""
    if checked.metric is None:
        return "the check printed no metric"
    if best.passes and best.metric is not None and terms.gain(checked.metric) <= terms.gain(best.metric):
        return f"the metric is no better than {number(best.metric)}"
    return ""


def fault(terms: Terms, attempt: Attempt, best: Checked) -> str:
    """Why the attempt cannot be kept. Empty if it can."""
    if attempt.absent or attempt.touched or attempt.check is None:
        return attempt.absent or ("it touched a protected path" if attempt.touched else "it was not checked")
    failing_guard = attempt.guard is not None and not attempt.guard.passes
    return shortfall(terms, attempt.check, best) or ("the guard fails" if failing_guard else "")


def judge(terms: Terms, attempts: Sequence[Attempt], best: Checked) -> Verdict:
    """First progress on the goal, then correctness, then the smaller diff. A tie goes to the racer named first."""

    def merits(attempt: Attempt) -> tuple[float, bool, bool, int, int]:
        check = attempt.check or best
        mends = bool(best.failed) and (check.passed or 0) > (best.passed or 0)
        return terms.gain(check.metric or 0), mends, not attempt.breach, -attempt.size, -attempt.files

    faults = {attempt.racer: found for attempt in attempts if (found := fault(terms, attempt, best))}
    fit = sorted((attempt for attempt in attempts if attempt.racer not in faults), key=merits, reverse=True)
    if len(fit) < 2:
        return Verdict(
            next(iter(fit), None), "; ".join(f"{racer} is not kept, as {found}" for racer, found in faults.items())
        )
    winner, other = fit
    reasons = (
        "its metric is the better one",
        f"no more tests pass for {other.racer} than before",
        f"{other.racer} breaks a constraint",
        f"its diff is smaller, {counted(winner.size, 'line')} against {other.size}",
        "it changed fewer files",
    )
    deciding = (why for why, own, theirs in zip(reasons, merits(winner), merits(other), strict=True) if own != theirs)
    return Verdict(winner, next(deciding, "the two are level, and it was named first"))
