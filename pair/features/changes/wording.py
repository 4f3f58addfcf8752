"""Loose ends in words: as an open line, as a first step, and as done."""

from collections.abc import Sequence
from itertools import groupby

from pair.models.changes import LooseEnd
from pair.models.facts import Fact, Kind
from pair.place import Place

# By kind: the kind of fact, the open line, the first step, and the line once it is gone. Weightiest first.
_WORDS: dict[str, tuple[Kind, str, str, str]] = {
    "conflict": ("conflict", "{file} has a conflict marker", "resolve the conflict", "Resolved the conflict in {file}"),
    "syntax_error": ("unfinished", "{file} does not parse", "fix the syntax error", "{file} parses again"),
    "stub": ("unfinished", "{where} is unfinished{quote}", "finish {where}", "Finished {where}"),
    "todo": ("unfinished", "{where} is unfinished{quote}", "finish {where}", "Cleared {words} in {where}"),
    "focused_test": ("loose_end", "{where} is focused, so other tests do not run", "", "Took the focus off {where}"),
    "breakpoint": ("loose_end", "a breakpoint is left in {where}", "", "Removed the breakpoint from {where}"),
    "skipped_test": ("loose_end", "{where} is skipped", "", "{where} is no longer skipped"),
    "debug_print": ("loose_end", "a debug print is left in {where}", "", "Removed the debug print from {where}"),
    "stash": ("loose_end", "work is in the stash{quote}", "", "The stash {words} is gone"),
}
# A TODO that is in no function.
_LONE_TODO = "{where} has {words}", "see to {words}"


def open_facts(ends: Sequence[LooseEnd]) -> list[Fact]:
    """One for each, but for a stub with a TODO in it, which is one thing to finish."""
    facts = []
    for end in _merged(ends):
        kind, line, step, _ = _WORDS[end.kind]
        if end.kind == "todo" and not end.definition.endswith("()"):
            line, step = _LONE_TODO
        place = Place(end.file, end.line) if end.file and end.line else None
        subject = end.definition or end.file or end.key
        text, step = _filled(line, end), _filled(step, end)
        facts.append(Fact(kind=kind, subject=subject, detail=end.kind, place=place, text=text, step=step))
    return facts


def closed_facts(ends: Sequence[LooseEnd], removed: set[tuple[str, str]]) -> list[Fact]:
    """`removed` has the file and the name of each definition that is gone, and so was not finished."""
    facts = []
    for end in _merged(ends):
        line = _WORDS[end.kind][3]
        if {(end.file, end.definition), (end.file, end.file)} & removed and end.kind in ("stub", "todo"):
            line = "Removed the unfinished {where}"
        facts.append(
            Fact(kind="loose_end_closed", subject=end.definition or end.file, detail=end.kind, text=_filled(line, end))
        )
    return facts


def _merged(ends: Sequence[LooseEnd]) -> list[LooseEnd]:
    """Weightiest first, with the words and the line of its TODO given to each stub."""
    stubs = {(end.file, end.definition) for end in ends if end.kind == "stub"}
    todos = {(end.file, end.definition): end for end in reversed(ends) if end.kind == "todo"}
    merged = []
    for end in ends:
        if end.kind == "stub":
            todo = todos.get((end.file, end.definition))
            words, line = (todo.words, todo.line) if todo else ("", end.line)
            merged.append(LooseEnd(**end.model_dump(exclude={"words", "line"}), words=words, line=line))
        elif end.kind != "todo" or (end.file, end.definition) not in stubs:
            merged.append(end)
    merged.sort(key=lambda end: (-end.session_id, list(_WORDS).index(end.kind)))
    # Three debug prints in one function are one thing to say.
    return [next(same) for _, same in groupby(merged, lambda end: _filled(_WORDS[end.kind][1], end))]


def _filled(template: str, end: LooseEnd) -> str:
    words = f'"{end.words}"' if end.words else "a TODO"
    return template.format(
        file=end.file, where=end.definition or end.file, words=words, quote=f": {words}" if end.words else ""
    )
