"""The brief that both racers get. It says what is wanted and what fell short, and never how."""

from collections.abc import Sequence
from dataclasses import dataclass

from pair.models.race_rubric import Attempt, Checked, fault
from pair.models.race_terms import Terms, number
from pair.privacy.masking import mask

_OUTPUT_CHARS = 1500


@dataclass(frozen=True)
class Briefing:
    terms: Terms
    constraints: Sequence[str]
    notes: Sequence[str]
    # What the last round fell short on.
    shortfalls: Sequence[str]

    def text(self, protected: str, best: Checked, summary: str = "") -> str:
        """`best` is the check at the round's start, and `summary` the Partner's words on where things stand."""
        terms = self.terms
        wanted = [
            f"`{terms.check}` exits 0.",
            f"The number that `{terms.metric}` finds in its output is {terms.threshold}." if terms.metric else "",
            f"`{terms.guard}` exits 0." if terms.guard else "",
        ]
        rules = [
            *self.constraints,
            f"Leave these as they are, or your work is thrown away: {protected}." if protected else "",
            "Work in the current folder only, and leave your changes there. You need not commit.",
            "Between two attempts that are equally good, the smaller diff is kept.",
        ]
        now = "The check passes" if best.passes else "The check fails"
        now += f", and the number is {number(best.metric)}." if best.metric is not None else "."
        sections = {
            "Goal": terms.goal,
            "It is met when": _listed(wanted),
            "Constraints": _listed(rules),
            "Where it stands": "\n\n".join(filter(None, (summary, now, _quoted(best.output)))),
            "What the last round fell short on": _listed(self.shortfalls),
            "Notes from the user": _listed(self.notes),
        }
        return mask("\n\n".join(f"# {title}\n{body}" for title, body in sections.items() if body) + "\n")


def shortfalls(terms: Terms, attempts: Sequence[Attempt], best: Checked, failed_proof: Checked | None) -> list[str]:
    """Why a round kept nothing. No racer is named, since both read the same words."""
    lines = []
    for attempt in attempts:
        if found := fault(terms, attempt, best):
            red = next((run for run in (attempt.check, attempt.guard) if run and not run.passes), None)
            detail = f" ({', '.join(attempt.touched[:5])})" if attempt.touched else ""
            lines.append(f"An attempt was not kept: {found}{detail}.\n{_quoted(red.output if red else '')}".strip())
    if failed_proof:
        said = _quoted(failed_proof.output)
        lines.append(f"An attempt passed in its own folder, but did not hold up in the user's.\n{said}".strip())
    return list(dict.fromkeys(lines))


def _listed(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items if item)


def _quoted(output: str) -> str:
    tail = output.strip()
    if len(tail) > _OUTPUT_CHARS:
        tail = tail[-_OUTPUT_CHARS:].partition("\n")[2] or tail[-_OUTPUT_CHARS:]
    return "\n".join(f"    {line}" for line in tail.splitlines())
