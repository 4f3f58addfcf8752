"""What the user reads of a race: the question before it, and each round's digest."""

from collections.abc import Sequence

from pair.models.race import Race
from pair.models.race_rubric import Attempt, Checked, meets
from pair.models.race_terms import Terms, number
from pair.phrasing import counted, first_few

_PROOF_LINES = 30


def question(race: Race, protected: str, warnings: Sequence[str]) -> str:
    """All that the user's yes agrees to."""
    terms = race.terms
    lines = [
        f"Race: {terms.goal}",
        *(f"Racer {name}: {label}" for name, (label, _) in race.racers.items()),
        f"Check: `{terms.check}`, which now {outcome(race.best)}",
        f"Metric: `{terms.metric}`, to end {terms.threshold}" if terms.metric else "",
        f"Guard: `{terms.guard}`" if terms.guard else "",
        f"Setup: `{terms.setup}`" if terms.setup else "",
        f"Protected: {protected or 'nothing'}",
        f"At most {counted(terms.rounds, 'round')} of {number(terms.minutes)} min. Winners are merged for you.",
        *warnings,
    ]
    return "\n".join(filter(None, lines))


def outcome(checked: Checked) -> str:
    """How a run went, as the words after "the check": `passes`, or `fails (2 tests)`."""
    if checked.passes:
        return "passes" if checked.metric is None else f"passes with the metric at {number(checked.metric)}"
    if checked.code is None:
        return "does not finish in time"
    return f"fails ({counted(checked.failed, 'test')})" if checked.failed else f"fails (exit {checked.code})"


def attempt_line(attempt: Attempt) -> str:
    if attempt.absent:
        return f"{attempt.racer}: no submission, since {attempt.absent}."
    size = f"+{attempt.added} −{attempt.removed} in {counted(attempt.files, 'file')}"
    parts = [
        attempt.touched and f"out, since it touched the protected {first_few(attempt.touched)}",
        attempt.check and f"the check {outcome(attempt.check)}",
        attempt.guard and f"the guard {outcome(attempt.guard)}",
        attempt.breach and f"the Partner holds that it breaks {attempt.breach}",
        size,
    ]
    return " ".join(f"{attempt.racer}: {'; '.join(part for part in parts if isinstance(part, str) and part)}.".split())


def still_short(terms: Terms, best: Checked) -> str:
    if meets(terms, best):
        return "nothing"
    if best.passes:
        return f"the metric is {number(best.metric)}, and must be {terms.threshold}"
    return f"the check {outcome(best)}"


def proof(terms: Terms, checked: Checked) -> str:
    lines = checked.output.strip("\n").splitlines()
    if len(lines) > _PROOF_LINES:
        lines = ["…", *lines[-_PROOF_LINES:]]
    shown = "".join(f"\n  {line}" for line in lines)
    return f"On your tree, `{terms.check}` {outcome(checked)}" + (f":{shown}" if shown else ".")
