"""aider, which keeps one Markdown file in the project. It has no exit codes, and a time only for each start."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path

from pair.transcripts.format import Began, Format, In, Item, Opened, PassedOver, Said

_NAME = ".aider.chat.history.md"
_START = re.compile(r"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*")
# An edit: the file's name, and a block of code.
_BLOCK = re.compile(r"^(?:\S+\n)?(`{3,}).*?(?:^\1 *$\n*|\Z)", re.DOTALL | re.MULTILINE)
_ADDED = re.compile(r"^> Added (.+) to the chat", re.MULTILINE)


def _read(file: Path, root: Path, passed: PassedOver) -> Iterator[Item]:
    # A copy under another name is one that the user has chosen for this project.
    yield In(file.parent if file.name == _NAME else root)
    at, is_answer = None, False
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for part, group in groupby(lines, _part_of):
            text = "".join(group)
            if part == "start" and (started := _START.match(text)):
                at, is_answer = datetime.fromisoformat(started[1]).astimezone(), False
                yield Began()
            elif at is None:
                passed.damaged += len(text.strip().splitlines())
            elif part == "tool":
                yield from map(Opened, _ADDED.findall(text))
            elif part == "user":
                words, at = re.sub(r"(?m)^#### ?| +$", "", text), at + timedelta(seconds=1)
                is_answer = not re.match(r"/(?!ask|code|architect)|!", words)
                yield Said(at, True, words if is_answer else "")
            # A blank line sets an answer off. Without one, this is the rest of a tool's output.
            elif is_answer and text.startswith("\n"):
                at += timedelta(seconds=1)
                yield Said(at, False, _BLOCK.sub("", text))


def _part_of(line: str) -> str:
    if _START.fullmatch(line):
        return "start"
    if line.startswith("####") and line.endswith("  \n"):
        return "user"
    return "tool" if line.startswith(("> ", ">\n")) else "answer"


FORMAT = Format(lambda root: root / _NAME, _NAME, _read)
