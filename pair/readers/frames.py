"""The `file:line` mentions in output, as printed. Which of them are the project's is decided in `locate`."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote


class Frame(NamedTuple):
    """`package` is the folder-like name printed for a bare file name. `spaced` is the path, if it has spaces."""

    path: str
    line: int
    package: str = ""
    spaced: str = ""


_PYTHON = re.compile(r'File "([^"]++)", line (\d{1,9})')
_JVM = re.compile(r"\s*+(?:at )?(?:[\w.@]*+/){0,2}([\w.$<>]++)[^(]*+\((\w++\.(?:java|kt|scala|groovy)):(\d{1,9})\)")
_MENTION = re.compile(
    r"(?<![\w./@~+%-])([\w./@~+%-]++)(?::(?:line |\[)?|\((?=\d++[,)])|,? (?:on )?line | @ )(\d{1,9})(?!\d)"
)
_EXTENSION = re.compile(r"\.[A-Za-z][\w+]{0,9}$")
_PATH_START = re.compile(r"\s*+(?:[^(]*+\(|at |--> |❯ |# )?")
_NOT_A_FAILURE = re.compile(r"[Ww]arning\b|\bWARN|\b(?:INFO|DEBUG)\b|: note:|^g?make(?:\[\d++\])?: ")
# A code frame quotes source, which may mention any file.
_QUOTED_SOURCE = re.compile(r"\s*+>?\s*+\d++ ?[|│]")
_MENTIONS_PER_LINE = 4


def frames_in(lines: Iterable[str]) -> list[Frame]:
    """Every mention outside warnings and logs, the innermost frame first."""
    found: list[Frame] = []
    python: list[Frame] = []
    for line in lines:
        if frame := _PYTHON.search(line):
            python.append(Frame(frame[1], int(frame[2])))
        elif (mentions := frames_on(line)) and not (_NOT_A_FAILURE.search(line) or _QUOTED_SOURCE.match(line)):
            found += mentions
    return python[::-1] + found


def frames_on(line: str) -> list[Frame]:
    if ":" not in line and "(" not in line and "line " not in line and " @ " not in line:
        return []
    if frame := _JVM.match(line):
        return [Frame("/".join([*frame[1].split(".")[:-2], frame[2]]), int(frame[3]))]
    found = []
    for mention in _MENTION.finditer(line):
        path = mention[1]
        if not _EXTENSION.search(path[-11:]):
            continue
        if path.startswith("///"):
            path = unquote(path[2:])
        start = _PATH_START.match(line, 0, mention.start())
        spaced = line[start.end() if start else 0 : mention.end(1)]
        found.append(Frame(path, int(mention[2]), spaced="" if spaced == path or ":" in spaced else spaced))
        if len(found) == _MENTIONS_PER_LINE:
            break
    return found
