"""A model's claim, the evidence that it cites, and the checks that code makes on it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel

from pair.evidence.names import holds, invented
from pair.phrasing import folded
from pair.privacy.cleaning import cleaned

HOW_TO_CITE = (
    "`cites` lists the evidence that the text rests on: each has the evidence's `id`, and a `quote` of a few words or "
    "one line copied exactly from it. Every identifier, path and number in the text must be in the evidence it cites."
)
_CLAIM_CHARS = 600
_DIFF_MARK = re.compile(r"^[+-]", re.MULTILINE)
# The marks of a note are Pair's, and the rest is what a model leaves of broken JSON.
_NOT_PROSE = re.compile(r'[✓✔✅○]|```|\{"|"\s*[}\]]')


class Citation(BaseModel):
    """As a model writes it."""

    id: str
    quote: str


class Quoted(NamedTuple):
    quote: str
    evidence: str


@dataclass(frozen=True)
class Claim:
    """`text` is the model's. `frame` is Pair's, and tells the judge what the text is offered as."""

    text: str
    quoted: Sequence[Quoted]
    frame: str = ""
    # The tests and commands whose results Pair states itself. The text may not name them.
    outcomes: Collection[str] = ()


def fault_in(claim: Claim) -> str | None:
    """Why code alone refuses the claim, or None if it is for the judge."""
    if not re.search(r"[^\W\d]{2}", claim.text) or len(claim.text) > _CLAIM_CHARS or _NOT_PROSE.search(claim.text):
        return "is not one short piece of prose"
    if not claim.quoted:
        return "cites nothing"
    quoted = [Quoted(quote, cleaned(evidence)) for quote, evidence in claim.quoted]
    if not all(is_quoted(quote, evidence) for quote, evidence in quoted):
        return "quotes words that are not in its evidence"
    if named := [name for name in claim.outcomes if _names(claim.text, name)]:
        return f"names {named[0]}, whose result only Pair states"
    if missing := invented(claim.text, "\n".join(evidence for _, evidence in quoted)):
        return f"names {missing[0]}, which is not in its evidence"
    return None


def is_quoted(quote: str, evidence: str) -> bool:
    """Whatever the case, the spacing and the marks that begin a diff's lines."""
    wanted, there = (folded(_DIFF_MARK.sub("", text)) for text in (quote, evidence))
    wanted = wanted.strip(' ."“”')
    return bool(wanted) and wanted in there


def _names(text: str, outcome: str) -> bool:
    """A command that is one plain word, such as `make`, is named only in backticks."""
    return f"`{outcome}`" in text if outcome.isalpha() and outcome.islower() else holds(text, outcome)
