"""Where two changes to one text would conflict, as in git's merge: they differ, and share or adjoin a line."""

from collections.abc import Collection
from difflib import SequenceMatcher
from typing import NamedTuple


class Clash(NamedTuple):
    """A line of one side, and the other side's lines that it clashes with."""

    line: int
    theirs: range


class _Hunk(NamedTuple):
    start: int
    end: int
    # Where its new lines are, counted from 1.
    lines: range
    text: list[str]


def first_clash(
    base: list[str], head: list[str], mine: list[str], theirs: list[str], edited: Collection[int]
) -> Clash | None:
    """The first among the `edited` lines of `mine`. A change of theirs that `head` has too has been taken in."""
    taken_in = [(hunk.start, hunk.end, hunk.text) for hunk in _hunks(base, head)]
    others = [hunk for hunk in _hunks(base, theirs) if (hunk.start, hunk.end, hunk.text) not in taken_in]
    for own in _hunks(base, mine):
        lines = [line for line in own.lines or [own.lines.start] if line in edited]
        for other in others if lines else ():
            if own.start <= other.end and other.start <= own.end and own.text != other.text:
                return Clash(lines[0], other.lines)
    return None


def _hunks(old: list[str], new: list[str]) -> list[_Hunk]:
    return [
        _Hunk(start, end, range(first + 1, last + 1), new[first:last])
        for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]
