"""What a reader hands back, and the few ways of scanning lines that readers share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pair.readers.frames import Frame, frames_in
from pair.readers.reading import Kind

LINE_CHARS = 1_000

_COUNT = re.compile(r"(?<![\w.])(\d{1,9}) ([a-z]++)")
_COUNT_AFTER = re.compile(r"\b([A-Za-z]++)[:=] *+(\d{1,9})\b")
_DURATION = re.compile(r" [(\[]?\d[\d.]*+ ?(?:[mµn]?s|sec)[)\]]?$")
_COMPARED = re.compile(r"\s*+(?:[Ee]xpected|Received|Actual|got|left|right): ++\S")
# Quoted source, a bare place, a bare heading, or the command that Meson ran.
_NO_WORDS = re.compile(
    r"\s*+(?:>?\s*+\d++ ?[|│]|\d++:(?: |$)|\S+:\d++(?:: Failure)?$|Message:$|\w++Source \[|Failure/Error:|>>> \w++=)"
)
_LETTER = re.compile(r"[^\W_]")

Hit = tuple[int, re.Match[str]]


@dataclass
class Finding:
    """A failed test or an error, before its frames are looked up. The best frame is first; `at` is an output line."""

    id: str
    name: str
    message: str = ""
    frames: list[Frame] = field(default_factory=list)
    at: int = 0


@dataclass
class Report:
    """One tool's part of the output. `at` is a line of that part; `quotes` holds lines where it shows other output."""

    tool: str
    kind: Kind
    at: int
    passed: int | None = None
    failed: int | None = None
    failures: list[Finding] = field(default_factory=list)
    passing: list[str] = field(default_factory=list)
    errors: list[Finding] = field(default_factory=list)
    broken: bool = False
    complete: bool = True
    interrupted: bool = False
    quotes: range = range(0)
    crash: Finding | None = None

    @property
    def red(self) -> bool:
        return bool(self.broken or self.failed or self.failures or self.errors)


class Output:
    """Rendered text. `lines` are cut to a length that bounds the cost of any pattern."""

    def __init__(self, text: str) -> None:
        self.text = text

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Output":
        return cls("\n".join(lines))

    @cached_property
    def lines(self) -> list[str]:
        return [line[:LINE_CHARS] for line in self.text.split("\n")]

    @cached_property
    def _worded(self) -> list[tuple[int, str]]:
        return [(at, line) for at, line in enumerate(self.lines) if len(line) > 1]

    def find(self, pattern: re.Pattern[str]) -> list[Hit]:
        """The lines that start with the pattern."""
        match = pattern.match
        return [(at, found) for at, line in self._worded if (found := match(line))]

    def sections(
        self, heading: re.Pattern[str], end: re.Pattern[str] | None = None
    ) -> Iterator[tuple[int, re.Match[str], list[str]]]:
        """Each heading, with the lines under it as far as the next heading or `end`."""
        hits = self.find(heading)
        for (at, found), stop in zip(hits, [*(at for at, _ in hits[1:]), len(self.lines)], strict=False):
            body = self.lines[at + 1 : stop]
            yield at, found, until(end, body) if end else body


def until(end: re.Pattern[str], lines: Sequence[str]) -> list[str]:
    return list(lines[: next((at for at, line in enumerate(lines) if end.match(line)), len(lines))])


def finding(id_: str, name: str, at: int, body: Sequence[str], message: str = "") -> Finding:
    """A failure explained by `body`, whose first words are the message unless one is given."""
    return Finding(id_, name, message or gist(body), frames_in(body), at)


def error_at(at: int, path: str, line: str, message: str) -> Finding:
    """An error that belongs to a place rather than to a test."""
    return Finding("", "", message, [Frame(path, int(line or 0))], at)


def raised_in(traceback: Sequence[str]) -> str:
    """What a Python traceback ends in: the first line at the margin after its last frame."""
    last = max((at for at, line in enumerate(traceback) if line.startswith('  File "')), default=-1)
    after = [line for line in traceback[last + 1 :] if not line.startswith((" ", "Traceback "))]
    return first_words(after[:3]) or first_words(line.lstrip(" |+") for line in traceback[::-1] if "Error" in line)


def gist(lines: Sequence[str]) -> str:
    """The first words, with the values that were compared when they follow on lines of their own."""
    first = first_words(lines)
    values = [line.strip() for line in lines[:12] if _COMPARED.match(line) and line.strip() not in first]
    return " ".join([first, *values[:2]])


def first_words(lines: Iterable[str]) -> str:
    """The first line that says something. One that ends in a colon takes the next along."""
    worded = (line.strip() for line in lines if _LETTER.search(line) and not _NO_WORDS.match(line))
    first = next(worded, "")
    return f"{first} {next(worded, '')}".strip() if first.endswith(":") else first


def tally(summaries: Iterable[str]) -> Counter[str]:
    """Counts by the word that follows them, as in `2 failed, 5 passed`."""
    counts: Counter[str] = Counter()
    for summary in summaries:
        for number, word in _COUNT.findall(summary):
            counts[word] += int(number)
    return counts


def tally_labels(summaries: Iterable[str]) -> Counter[str]:
    """Counts by the word before them, in lower case, as in `Failures: 2` or `errors=1`."""
    counts: Counter[str] = Counter()
    for summary in summaries:
        for word, number in _COUNT_AFTER.findall(summary):
            counts[word.lower()] += int(number)
    return counts


def untimed(name: str) -> str:
    return _DURATION.sub("", name).strip()


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class Outline:
    """The names that enclose a line in output that nests by indenting."""

    _DEPTH = 32

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def enter(self, depth: int, name: str) -> list[str]:
        """Take a name at this depth, and give its path from the outermost name."""
        while self._open and (self._open[-1][0] >= depth or len(self._open) >= self._DEPTH):
            self._open.pop()
        self._open.append((depth, name))
        return [name for _, name in self._open]
