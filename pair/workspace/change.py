"""A change to a file, as data that can be stored, previewed and checked before it is made.

It is written in the lines that a model reads, masked and clipped, so it holds no secret of the user's. `restored` puts
back what the model could not see.
"""

import difflib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from pair.errors import PairError
from pair.place import Place
from pair.privacy.masking import MASK, masks_in
from pair.workspace.environment_reads import reads_instead
from pair.workspace.files import CODE_CHARS, shown

# How much of the text before a mask must stay, for the mask to stand for the same secret.
_LEAD_CHARS = 8
_CONTEXT_LINES = 2
_MOST_NEIGHBOURS = 12


@dataclass(frozen=True)
class Change:
    """The lines `old`, from line `first` on, give way to `new`. `old` is empty only for a file that is not there."""

    file: str
    first: int
    old: list[str]
    new: list[str]

    @classmethod
    def between(cls, file: str, before: list[str], after: list[str]) -> Self:
        """The smallest change from one text to another, both as `Files.lines` gives them."""
        head, tail = _shared_ends(before, after)
        # It takes in neighbours until its lines can be told from all others, both before it is made and after.
        for step in range(_MOST_NEIGHBOURS):
            if not head + tail or all(_is_unique(lines, head, len(lines) - tail) for lines in (before, after)):
                break
            head, tail = (head - 1, tail) if head and (not tail or step % 2 == 0) else (head, tail - 1)
        return cls(file, head + 1, before[head : len(before) - tail], after[head : len(after) - tail])

    @property
    def place(self) -> Place:
        """The first line that differs."""
        return Place(self.file, self.first + min(_shared_ends(self.old, self.new)[0], max(len(self.old) - 1, 0)))

    def hunks(self) -> list[tuple[range, range]]:
        """Each run of `old` that differs, with the run of `new` that takes its place."""
        matcher = difflib.SequenceMatcher(None, self.old, self.new)
        return [(range(a, b), range(c, d)) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]

    def diff(self) -> list[str]:
        lines = list(difflib.unified_diff(self.old, self.new, n=_CONTEXT_LINES, lineterm=""))[3:]
        return ["@@" if line.startswith("@@") else line for line in lines]

    def reversed(self) -> Self:
        return replace(self, old=self.new, new=self.old)

    def stands_in(self, lines: Sequence[str]) -> bool:
        """Whether the unmasked `lines` still read as `old`, at its place."""
        there = lines[self.first - 1 : self.first - 1 + len(self.old)]
        return len(there) == len(self.old) and all(map(_reads_as, there, self.old))

    def located_in(self, lines: Sequence[str]) -> Self | None:
        """The same change where its lines are now. None when they are gone, or there is no telling which they are."""
        if self.stands_in(lines):
            return self
        # Looking for one line that hides nothing spares masking the whole file.
        offset, sought = max(enumerate(self.old), key=lambda line: (_is_whole(line[1]), len(line[1])))
        spellings = sought, f"{sought}\r"
        starts = (index - offset + 1 for index, line in enumerate(lines) if line in spellings and index >= offset)
        found = [moved for first in starts if (moved := replace(self, first=first)).stands_in(lines)]
        return found[0] if len(found) == 1 else None

    def restored(self, lines: Sequence[str], *, on_disk: bool = False) -> Self:
        """The change as it is made to the unmasked `lines`. It raises if it would write a mask or lose hidden text.

        A secret may give way to a read of the environment, except `on_disk`, where no undo could bring it back.
        """
        there = list(lines[self.first - 1 : self.first - 1 + len(self.old)])
        old = [line.removesuffix("\r") for line in there]
        new, free = list(self.new), list(range(len(self.new)))
        written = [] if on_disk else [line for line in self.new if line not in self.old]
        hidden = [index for index, line in enumerate(old) if line != self.old[index].removesuffix("\r")]
        # Lines that stay as they were claim their twins first.
        for index in sorted(hidden, key=lambda index: self.old[index] not in self.new):
            read = self.old[index]
            likeliest = sorted(free, key=lambda at: self.new[at] != read)
            carried = ((at, _carried(old[index], read, self.new[at])) for at in likeliest)
            at, line = next(((at, line) for at, line in carried if line is not None), (-1, None))
            if line is not None:
                new[at] = line
                free.remove(at)
            elif read.count(MASK) == 1 and len(read) < CODE_CHARS and (instead := reads_instead(read, written)):
                written.remove(instead)
            else:
                what = "a secret" if MASK in read else "text that the model was not shown"
                raise PairError(f"The change would lose {what}, at {Place(self.file, self.first + index)}.")
        if masks_in(new) > masks_in(old):
            raise PairError(f"The change would write {MASK} into {self.file}.")
        return replace(self, old=there, new=new if there == old else _with_returns(there, new))

    def applied_to(self, lines: Sequence[str]) -> list[str]:
        return [*lines[: self.first - 1], *self.new, *lines[self.first - 1 + len(self.old) :]]

    def only_reverts(self, now: Sequence[str], earlier: Sequence[str]) -> bool:
        """Whether all that it does is take back edits that led from `earlier` to `now`."""
        old, new, theirs, before = map(_code_of, (self.old, self.new, now, earlier))
        return old != new and old - new <= theirs - before and new - old <= before - theirs


def _with_returns(old: list[str], new: list[str]) -> list[str]:
    """`new` for a file with mixed line ends: each line ends as the one that it replaces or follows."""
    bare_old, bare_new = ([line.removesuffix("\r") for line in lines] for lines in (old, new))
    return [
        bare_new[at] + ("\r" if old[max(min(a + at - c, b - 1), 0)].endswith("\r") else "")
        for _, a, b, c, d in difflib.SequenceMatcher(None, bare_old, bare_new).get_opcodes()
        for at in range(c, d)
    ]


def _code_of(lines: Sequence[str]) -> Counter[str]:
    return Counter(line.strip() for line in lines if line.strip())


def _shared_ends(before: list[str], after: list[str]) -> tuple[int, int]:
    most = min(len(before), len(after))
    head = next((index for index in range(most) if before[index] != after[index]), most)
    return head, next((index for index in range(most - head) if before[-1 - index] != after[-1 - index]), most - head)


def _is_unique(lines: list[str], start: int, end: int) -> bool:
    run = lines[start:end]
    twins = (at for at, line in enumerate(lines) if at != start and line == run[0] and lines[at : at + len(run)] == run)
    return any(map(str.strip, run)) and next(twins, None) is None


def _is_whole(read: str) -> bool:
    return MASK not in read and len(read) < CODE_CHARS


def _around_masks(read: str) -> tuple[str, str, str]:
    """What comes before the first mask, all from there to the end of the last, and what comes after."""
    start, end = read.index(MASK), read.rindex(MASK) + len(MASK)
    return read[:start], read[start:end], read[end:]


def _reads_as(line: str, read: str) -> bool:
    if line == read or shown([line]) == [read]:
        return True
    line = line.removesuffix("\r")
    # Some lines are masked only for what stands around them, such as those of a key block.
    if MASK not in read:
        return False
    head, masks, tail = _around_masks(read)
    return masks == MASK and line.startswith(head) and line.endswith(tail)


def _carried(line: str, read: str, written: str) -> str | None:
    """`written` with the hidden text of `line`, which the model knew as `read`. None if it has no place for it."""
    if written == read:
        return line
    if MASK not in read or len(read) >= CODE_CHARS:
        return None
    head, masks, tail = _around_masks(read)
    lead, trail = head.lstrip()[-_LEAD_CHARS:], tail[:1]
    before, found, after = written.partition(lead + masks + trail)
    if not (found and line.startswith(head) and line.endswith(tail)) or (not lead and before.strip()):
        return None
    return before + lead + line[len(head) : len(line) - len(tail)] + trail + after
