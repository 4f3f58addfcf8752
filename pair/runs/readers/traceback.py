"""A Python program's last traceback, with those chained to it."""

import re

from pair.runs.frames import frames_in
from pair.runs.report import Finding, Output, Report, exception_in

CLUES = ('  File "',)

_START = re.compile(r"[ +]*+(?:\^C)?(?:Exception Group )?Traceback \(most recent call last\):|Fatal Python error: ")
_CHAINED = ("During handling of the above", "The above exception was")
# A syntax error in the script itself has a frame but no heading.
_SYNTAX = re.compile(r"(?:Syntax|Indentation|Tab)Error: ")


def read(output: Output) -> Report | None:
    starts = [at for at, _ in output.find(_START)] or [max(0, at - 4) for at, _ in output.find(_SYNTAX)]
    if not starts:
        return None
    start = starts.pop()
    while starts and start >= 2 and output.lines[start - 2].startswith(_CHAINED):
        start = starts.pop()
    body = output.lines[start:]
    frames = frames_in(line for line in body if line.lstrip(" |").startswith('File "'))
    if body[0].startswith("Fatal"):
        return Report("python", "other", start, errors=[Finding("", "", body[0], frames[::-1], start)])
    return Report("python", "other", start, errors=[Finding("", "", exception_in(body), frames, start)])
