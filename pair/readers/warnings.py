"""The warnings of compilers and linters, in the few layouts that they share."""

import re
from collections.abc import Iterator

from pair.readers.report import Finding, Output, error_at

_MOST = 500
_ON_ONE_LINE = (
    # gcc, clang, javac, swiftc, ruby; MSBuild; Maven; kotlinc.
    re.compile(r"([^\s:][^:]*+):(\d{1,9}):(?:\d++:)? [Ww]arning: (.+)"),
    re.compile(r" *+([^\s(][^(]*+)\((\d{1,9})(?:,\d++)?\): warning (\w++: [^\[]++)"),
    re.compile(r"\[WARNING\] ([^:]++):\[(\d{1,9}),\d++\] (.+)"),
    re.compile(r"w: (?:file://)?([^:]++):(\d{1,9}):\d++ (.+)"),
)
_PYTHON = re.compile(r" *+([^\s:][^:]*+):(\d{1,9}): (\w+Warning: .+)")
_HEADLINE = re.compile(r" *+warning(?:\[[\w/-]++\])?: (.+)")
_PLACE_BELOW = re.compile(r" *+(?:-->|┌─|└─) ([^:]++):(\d{1,9})")
_ESLINT = re.compile(r" ++(\d{1,9}):\d++ ++warning ++(.+)")


def warnings_in(output: Output) -> list[tuple[Finding, bool]]:
    """Each with whether its tool repeats it at every run. The others come only when their file is compiled."""
    if not any(clue in output.text for clue in ("arning", "[WARNING]", "w: ")):
        return []
    once = [error_at(at, *found.groups()) for pattern in _ON_ONE_LINE for at, found in output.find(pattern)]
    return [*((one, False) for one in once), *((one, True) for one in _repeated(output))][:_MOST]


def _repeated(output: Output) -> Iterator[Finding]:
    yield from (error_at(at, *found.groups()) for at, found in output.find(_PYTHON))
    for at, headline, body in output.sections(_HEADLINE):
        if place := next(filter(None, map(_PLACE_BELOW.match, body[:8])), None):
            yield error_at(at, place[1], place[2], headline[1])
    file = ""
    for at, line in enumerate(output.lines):
        if found := _ESLINT.match(line):
            yield error_at(at, file, found[1], found[2])
        elif line[:1].strip():
            file = line
