"""The lines that the user changed, each run of them after the lines that it replaced."""

import difflib
from dataclasses import replace

from pair.models.work import CHANGED_LINES
from pair.place import Place
from pair.workspace.files import Files


def with_deleted(files: Files, before: dict[str, list[str]], changed: list[Place]) -> str:
    """`before` has the buffers as the Partner last saw them. For any other file, the disk stands in."""
    earlier = replace(files, buffers=before)
    texts = {file: files.lines(file) or [] for file in {place.file for place in changed}}
    removals = {file: _removals(earlier.lines(file) or [], lines) for file, lines in texts.items()}
    rows: list[str] = []
    room = CHANGED_LINES
    for place in changed:
        for span in [span for span in removals[place.file] if place.line in span]:
            deleted = removals[place.file].pop(span)
            rows += [f"{place.file}:{span.start} was: {line}" for line in deleted[:room]]
            if len(deleted) > room:
                rows.append(f"{place.file}:{span.start} lost {len(deleted) - room} more lines")
            room -= min(len(deleted), room)
        if place.line <= len(texts[place.file]):
            rows.append(f"{place}: {texts[place.file][place.line - 1]}")
    return "\n".join(rows)


def _removals(old: list[str], new: list[str]) -> dict[range, list[str]]:
    """The lines that are gone, by the numbers of those that stand in their place or, with none, of the next."""
    return {
        range(start + 1, max(end, start + 1) + 1): old[old_start:old_end]
        for kind, old_start, old_end, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if kind in ("replace", "delete")
    }
