"""All that a session changed and left open, of which its note has room for only a few lines."""

from collections import defaultdict

from pair.features.debrief.wording import describe, open_facts, prepared
from pair.models.facts import LOOSE_ENDS, FactSheet
from pair.models.note import StoredNote
from pair.phrasing import counted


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
    listed = ("\n".join([f"{title}:", *(f"  {line}" for line in lines)]) for title, lines in sections.items() if lines)
    return "\n\n".join([note.text, *listed])


def by_file(sheet: FactSheet) -> dict[str, list[str]]:
    """The changes and the loose ends in words, for recall, by when the user may well have read them."""
    lines = defaultdict(list)
    for fact in sheet.of("change", *LOOSE_ENDS, "loose_end_closed"):
        lines[fact.place.file if fact.place else ""].append(describe(fact.model_copy(update={"is_unread": False})))
    return lines
