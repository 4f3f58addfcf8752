"""Reading what the user stated: its sentences, its reason, and what it replaces."""

import re
from collections.abc import Sequence

from pair.models.entry import Entry
from pair.phrasing import folded
from pair.search.terms import terms

_NOT_THEIR_WORDS = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>.*?$", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？])|\n")
_REASONS = (
    re.compile(r"\b(?:because(?: of)?|since|due to)\s+(.+)", re.IGNORECASE | re.DOTALL),
    re.compile(r"(?:[:;,.]\s|\s[-–—]+\s|—|\()\s*(.+)", re.DOTALL),
)
_SECTION = re.compile(r"[\w./-]+\.(?:md|rst|adoc|txt)(?:#[\w-]+|,? (?:§ ?|section )(?:[0-9.]*[0-9]|\"[^\"]+\"|\w+))?")
_GIVEN_UP = re.compile(
    r"\b(?:instead of|rather than|no longer|in place of|(?:switch|mov|migrat)\w* (?:\w+ ){0,3}?from|replac\w+)\s+"
    r"(.+?)(?=\s(?:for|to|with|in|by|because|since)\b|[,;:]|$)",
    re.IGNORECASE,
)
_PURPOSE = re.compile(r"\b(?:for|as)\s+(?!now\b)(.+?)(?=\s(?:because|since|instead|rather)\b|[,;:]|$)", re.IGNORECASE)


def sentences(turn: str) -> list[str]:
    """Without code blocks and quoted lines, which are somebody else's words."""
    return [found.strip() for found in _SENTENCE_END.split(_NOT_THEIR_WORDS.sub("\n", turn)) if found.strip()]


def reason_in(statement: str) -> str | None:
    return next((found[1].strip(" .)") for pattern in _REASONS if (found := pattern.search(statement))), None) or None


def section_in(statement: str) -> str | None:
    """The document that it names, with the section if it names that too."""
    found = _SECTION.search(statement)
    return found[0] if found else None


def replaced_by(text: str, standing: Sequence[Entry]) -> Entry | None:
    """The one entry of which `text` is plainly a later version. `standing` are all of its kind."""

    def terms_after(pattern: re.Pattern[str], statement: str) -> set[str]:
        found = pattern.search(statement)
        return set(terms(found[1])) if found else set()

    def but_for_numbers(statement: str) -> list[str]:
        return re.sub(r"[0-9]+", "0", folded(statement)).rstrip(".").split()

    given_up, purpose = terms_after(_GIVEN_UP, text), terms_after(_PURPOSE, text)

    def is_replaced(entry: Entry) -> bool:
        its_purpose = terms_after(_PURPOSE, entry.text)
        if purpose and its_purpose and not purpose & its_purpose:
            return False
        return (
            bool(given_up and given_up <= set(terms(_GIVEN_UP.sub("", entry.text))))
            or but_for_numbers(text) == but_for_numbers(entry.text)
            # Rewriting loses the old words, so a shared purpose is not enough for a convention.
            or bool(entry.kind == "decision" and purpose and purpose == its_purpose)
        )

    found = [entry for entry in standing if is_replaced(entry)]
    return found[0] if len(found) == 1 else None
