"""All that a session changed and left open, of which its note has room for only a few lines."""

from collections import defaultdict
from collections.abc import Sequence

from pair.features.debrief.wording import describe, done_facts, lines, open_facts, prepared
from pair.models.facts import LOOSE_ENDS, Fact, FactSheet
from pair.models.note import StoredNote
from pair.models.note_body import Line
from pair.phrasing import counted

_MORE_LINES = 4


def in_full(note: StoredNote) -> str:
    """The note, and under it every fact that is done or open, one a line."""
    sheet = prepared(note.facts)
    changes = [describe(fact.model_copy(update={"unnamed": 0})) for fact in sheet.of("change", "by_product")]
    if more := sum(fact.unnamed for fact in sheet.of("change")):
        changes.append(f"And {counted(more, 'more change')}")
    sections = {
        "Changed": changes,
        "Done": [describe(fact) for fact in sheet.standing("done") if not fact.change],
        "Open": [describe(fact) + (f" ({fact.place})" if fact.place else "") for fact in open_facts(sheet)],
    }
    listed = ("\n".join([f"{title}:", *(f"  {item}" for item in items)]) for title, items in sections.items() if items)
    return "\n\n".join([note.text, *listed])


def done_lines(note: StoredNote) -> list[Line]:
    """The note's ✓ lines and a few more for what they only count, for a report that has the room."""
    return _with_the_rest(note.body.done, done_facts(prepared(note.facts)))


def open_lines(note: StoredNote) -> list[Line]:
    """The same for its ○ lines."""
    return _with_the_rest(note.body.open, open_facts(prepared(note.facts)))


def _with_the_rest(told: Sequence[Line], facts: Sequence[Fact]) -> list[Line]:
    cited = {cite for line in told for cite in line.cites}
    rest = [fact for fact in facts if fact.id not in cited] if told and told[-1].more else []
    return [*told, *lines(rest, _MORE_LINES)]


def by_file(sheet: FactSheet) -> dict[str, list[str]]:
    """The changes and the loose ends in words, for recall, by when the user may well have read them."""
    told = defaultdict(list)
    for fact in sheet.of("change", *LOOSE_ENDS, "loose_end_closed"):
        told[fact.place.file if fact.place else ""].append(describe(fact.model_copy(update={"is_unread": False})))
    return told
