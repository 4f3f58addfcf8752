"""Entries as Pair shows them: to the user, to a model and as JSON."""

import re
from collections.abc import Sequence

from pair.models.entry import KNOWLEDGE, Entry
from pair.phrasing import clipped, one_line
from pair.search.commit_search import HISTORY
from pair.search.search import Hit
from pair.times import json_time

HEADING = "From the earlier sessions of this project, best matches first:"
NO_MATCH = "Nothing in the earlier sessions of this project matches."

_SHOWN_CHARS, _COMMIT_CHARS, _FILES_CHARS = 1200, 600, 100
_SPEAKERS = {"you": "the user", "pair": "Pair"}
_LINES = {
    "goal": "its goal",
    "note": "its note",
    "commit": "a commit",
    "test": "a test that went green",
    "change": "changes",
    "error": "an error",
    "plan": "its plan",
    "finding": "what an investigation found",
    "attempt": "an attempt",
    "run": "a command",
}


def render(hits: Sequence[Hit]) -> str:
    """The heading and an item for each hit, or NO_MATCH. A very long text is cut."""
    return "\n".join([HEADING, *(describe(hit.entry, hit.successor) for hit in hits)]) if hits else NO_MATCH


def describe(entry: Entry, successor: int | None = None) -> str:
    """One item of a list. `successor` is the number of the decision that superseded it."""
    local = entry.at.astimezone()
    day = local.date().isoformat()
    goal = f" (goal: {one_line(entry.goal)})" if entry.goal and entry.kind != "goal" else ""
    text = clipped(entry.paragraph, _SHOWN_CHARS)
    if entry.kind in KNOWLEDGE:
        author = f", by {entry.author}" if entry.author else ""
        head = f"{entry.kind.capitalize()} {entry.number} of {day}{goal}{author}{_standing(entry, successor)}"
        item = "\n".join([f"{head}: {text}", *_citation(entry)])
    elif entry.session == HISTORY:
        links = [*(("a revert of", cite) for cite in entry.cites), ("reverted by", entry.superseded_by)]
        linked = "".join(f", {how} {other.partition(':')[2][:7]}" for how, other in links if other)
        files = f"\nIn {clipped(entry.section, _FILES_CHARS)}" if entry.section else ""
        message = clipped(re.sub(r"\n\s*\n", "\n", entry.text), _COMMIT_CHARS)
        item = f"Commit {(entry.commit or '')[:7]} of {day}, by {entry.author}{linked}: {message}{files}"
    elif entry.kind == "chat":
        item = f"{day} {local:%H:%M}{goal}, {entry.author or _SPEAKERS.get(entry.speaker or '', 'someone')}: {text}"
    else:
        if entry.kind == "attempt":
            # Any less indented, Markdown takes a diff's signs for bullets.
            text = text.replace("\n", "\n    ")
        by = f" that {entry.author} ran" if entry.kind == "run" and entry.author else ""
        item = f"Session of {day}{goal}, {_LINES[entry.kind]}{by}:{chr(10) if entry.kind == 'note' else ' '}{text}"
    return "- " + item.replace("\n", "\n  ")


def as_json(entry: Entry) -> dict[str, object]:
    """`id`, `kind`, `session`, `at`, `text` and `cites`, and those other fields that the entry has."""
    optional = {
        "speaker": entry.speaker,
        "goal": entry.goal,
        "number": entry.number,
        "author": entry.author,
        "quote": entry.quote,
        "commit": entry.commit,
        "section": entry.section,
        "reason": entry.reason,
        "supersededBy": entry.superseded_by,
        "answer": entry.answer,
        "closedAt": json_time(entry.closed_at),
    }
    return {
        "id": entry.id,
        "kind": entry.kind,
        "session": entry.session,
        "at": json_time(entry.at),
        "text": entry.paragraph,
        "cites": entry.cites,
        **{name: value for name, value in optional.items() if value is not None},
    }


def _standing(entry: Entry, successor: int | None) -> str:
    if entry.superseded_by:
        return f", superseded by decision {successor}" if successor else ", superseded"
    if entry.kind == "question":
        return f", closed on {entry.closed_at.astimezone().date()}" if entry.closed_at else ", open"
    return ""


def _citation(entry: Entry) -> list[str]:
    quote = entry.quote and not entry.quote.endswith(entry.text) and f"“{clipped(entry.quote, _SHOWN_CHARS)}”"
    sources = [source for source in (quote, entry.commit and f"commit {entry.commit[:12]}", entry.section) if source]
    return [f"Source: {'; '.join(sources)}"] if sources else []
