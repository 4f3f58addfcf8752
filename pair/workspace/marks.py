"""Following generated lines through edits, reformats and reloads, by their fingerprints.

A fingerprint leaves out what formatters change: spacing, line breaks, the kind of quotes, commas, semicolons and
parentheses. The lines of a stretch are run together, so one that was split or joined is still found.
"""

import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

_LAYOUT = str.maketrans("'", '"', " \t\r\n,;()\\")
# A shorter line, such as `else:`, could be anyone's, and is known only by its neighbours.
_TELLING_CHARS = 8
_BESIDE_LINES = 2
_SEARCHED_LINES = 40


class Mark(NamedTuple):
    """One line as it was taken. A reformat may have spread it over `first` to `last`."""

    first: int
    last: int
    length: int
    checksum: int
    gone: bool = False

    @classmethod
    def of(cls, number: int, line: str) -> "Mark":
        code = line.translate(_LAYOUT)
        return cls(number, number, len(code), _checksum(code))

    @property
    def fingerprint(self) -> tuple[int, int]:
        return self.length, self.checksum


def _checksum(code: str) -> int:
    return zlib.crc32(code.encode(errors="replace"))


def _are_neighbours(mark: Mark, other: Mark | None) -> bool:
    """The next mark may be of another hunk, far away. One that is gone, or has not moved, gives no reason to doubt."""
    return other is None or mark.gone or other.gone or max(other.first - mark.last, mark.first - other.last) <= 1


class Stretch:
    """Some of a file's lines, in which each mark can be found once."""

    def __init__(self, lines: Sequence[str], numbers: Iterable[int]) -> None:
        self._numbers = sorted({number for number in numbers if 0 < number <= len(lines)})
        codes = [lines[number - 1].translate(_LAYOUT) for number in self._numbers]
        self._text = "".join(codes)
        self._starts = [0, *accumulate(map(len, codes))]
        self._alike: dict[tuple[int, int], list[int]] = defaultdict(list)
        for index, code in enumerate(codes):
            self._alike[len(code), _checksum(code)].append(index)
        # How much of each line the marks that were found account for, and where the last of them ended.
        self._claimed: dict[int, int] = {}
        self._resume = 0

    def find(self, marks: dict[int, Mark], settled: dict[int, Mark]) -> dict[int, Mark]:
        """Those of `marks` that are here, at their new lines. Keys give the order; `settled` have not moved."""
        found: dict[int, Mark] = {}
        shift = 0
        for key, mark in marks.items():
            if mark.length >= _TELLING_CHARS and (moved := self._claim(mark, mark.first + shift, None)):
                found[key], shift = moved, moved.last - mark.last
            elif mark.length and key - 1 in found and (moved := self._claim_at(mark, self._resume)):
                found[key] = moved
        short = [key for key, mark in marks.items() if mark.length < _TELLING_CHARS]
        for key in (*short, *reversed(short)):
            before, after = (
                (found.get(near) or settled.get(near)) if _are_neighbours(marks[key], marks.get(near)) else None
                for near in (key - 1, key + 1)
            )
            expected = before.last + 1 if before else after.first - 1 if after else marks[key].first
            is_placed = before or after or not marks[key].gone
            if key not in found and is_placed and (moved := self._claim(marks[key], expected, _BESIDE_LINES)):
                found[key] = moved
        return found

    def unclaimed(self) -> set[int]:
        """The lines that hold something besides the marks that were found."""
        return {number for index, number in enumerate(self._numbers) if not self._is_full(index)}

    def _is_full(self, index: int) -> bool:
        return self._claimed.get(index, -1) >= self._starts[index + 1] - self._starts[index]

    def _claim(self, mark: Mark, expected: int, within: int | None) -> Mark | None:
        free = (index for index in self._alike.get(mark.fingerprint, ()) if index not in self._claimed)
        index = min(free, key=lambda index: abs(self._numbers[index] - expected), default=None)
        if index is not None and (within is None or abs(self._numbers[index] - expected) <= within):
            self._claimed[index], self._resume = mark.length, self._starts[index + 1]
            return mark._replace(first=self._numbers[index], last=self._numbers[index], gone=False)
        if not mark.length or mark.gone:
            return None
        middle, reach = bisect_right(self._numbers, expected), within or _SEARCHED_LINES
        starts = (self._resume, *self._starts[max(middle - 1 - reach, 0) : middle + reach])
        return next(filter(None, (self._claim_at(mark, start) for start in starts)), None)

    def _claim_at(self, mark: Mark, start: int) -> Mark | None:
        end = start + mark.length
        if end > len(self._text) or _checksum(self._text[start:end]) != mark.checksum:
            return None
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1) - 1
        if self._is_full(first):
            return None
        for index in range(first, last + 1):
            share = min(end, self._starts[index + 1]) - max(start, self._starts[index])
            self._claimed[index] = self._claimed.get(index, 0) + share
        self._resume = end
        return mark._replace(first=self._numbers[first], last=self._numbers[last], gone=False)


def after_reload(marks: list[Mark], lines: Sequence[str]) -> list[Mark]:
    """The marks found again in a file's new text. One that is not there is gone, until a later text has it."""
    found = Stretch(lines, range(1, len(lines) + 1)).find(dict(enumerate(marks)), {})
    return [found.get(key, mark._replace(gone=True)) for key, mark in enumerate(marks)]


def share_in(marks: list[Mark], lines: Sequence[str]) -> float:
    """How many of the telling lines stand in `lines`. A file that was read after it had gone has only gone marks."""
    telling = [mark for mark in marks if mark.length >= _TELLING_CHARS]
    sought = [mark for mark in telling if not mark.gone] or telling
    return sum(not mark.gone for mark in after_reload(sought, lines)) / max(len(sought), 1)


def brought_back(marks: list[Mark], standing: list[Mark]) -> list[Mark]:
    """`marks`, with each that is gone replaced by its like among the lines that are known to be `standing`."""
    free: dict[tuple[int, int], list[Mark]] = defaultdict(list)
    marked = set(marks)
    for mark in reversed(standing):
        if mark not in marked:
            free[mark.fingerprint].append(mark)
    return [free[mark.fingerprint].pop() if mark.gone and free[mark.fingerprint] else mark for mark in marks]


def lines_not_in(proposed: Sequence[str], lines: Sequence[str]) -> frozenset[int]:
    """The numbers of those `lines` that differ from every proposed one by more than layout."""
    known = {Mark.of(0, line).fingerprint for line in proposed}
    return frozenset(number for number, line in enumerate(lines, 1) if Mark.of(0, line).fingerprint not in known)


def after_edit(
    marks: list[Mark], hunks: Sequence[tuple[int, int, int]], lines: Sequence[str], by_user: bool
) -> list[Mark | None]:
    """Each mark after `hunks`, which led to `lines`. None stands for a line that is now the user's."""
    if any(later[0] < first + added for (first, _, added), later in pairwise(hunks)):
        # The plugin sends its hunks from the top down. Another editor might not.
        return [*after_reload(marks, lines)]
    moved, touched, fresh = _shifted(marks, hunks)
    settled = {key: mark for key, mark in enumerate(moved) if key not in touched and not mark.gone}
    for key in touched:
        if moved[key].last > moved[key].first:
            fresh.update(range(moved[key].first, moved[key].last + 1))
    stretch = Stretch(lines, fresh)
    found = stretch.find({key: moved[key] for key in sorted(touched)}, settled)
    # Undo, and a put after a delete, bring back what was gone.
    found |= stretch.find({key: mark for key, mark in enumerate(moved) if mark.gone}, settled | found)
    grown = stretch.unclaimed()
    rewritten = grown - {line for mark in found.values() for line in range(mark.first, mark.last + 1)}
    result: list[Mark | None] = []
    for key, mark in enumerate(moved):
        if key in found:
            grew = by_user and key in touched and found[key].last in grown
            result.append(None if grew else found[key])
        elif key not in touched:
            result.append(mark)
        elif (line := next((at for at in touched[key] if at in rewritten), None)) is None:
            result.append(mark._replace(gone=True))
        else:
            rewritten.remove(line)
            result.append(None if by_user else Mark.of(line, lines[line - 1]))
    return result


def _shifted(marks: list[Mark], hunks: Sequence[tuple[int, int, int]]) -> tuple[list[Mark], dict[int, range], set[int]]:
    """The marks at their new lines, those that a hunk touched with the lines put in their place, and all new lines."""
    growth = [0, *accumulate(added - removed for _, removed, added in hunks)]
    # Where each hunk begins and ends in the text before any of them.
    starts = [first - shift for (first, _, _), shift in zip(hunks, growth, strict=False)]
    ends = [start + removed for start, (_, removed, _) in zip(starts, hunks, strict=True)]
    moved, touched = [], {}
    for key, mark in enumerate(marks):
        above, within = bisect_right(ends, mark.first), bisect_right(starts, mark.last)
        first = mark.first + growth[above]
        last = max(mark.last + growth[within], first) if mark.last > mark.first else first
        moved.append(mark if (first, last) == mark[:2] else Mark(first, last, *mark[2:]))
        if above < within and not mark.gone:
            touched[key] = range(hunks[above][0], hunks[above][0] + hunks[above][2])
    return moved, touched, {line for first, _, added in hunks for line in range(first, first + added)}


def spans(marks: Iterable[Mark]) -> list[tuple[int, int]]:
    """The marked lines, as runs."""
    runs: list[tuple[int, int]] = []
    for first, last in sorted(mark[:2] for mark in marks if not mark.gone):
        if runs and first <= runs[-1][1] + 1:
            runs[-1] = runs[-1][0], max(last, runs[-1][1])
        else:
            runs.append((first, last))
    return runs
