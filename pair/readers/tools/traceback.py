"""A Python program's last traceback, with those chained to it."""

import re

from pair.readers.frames import frames_in
from pair.readers.report import Finding, Output, Report, raised_in

CLUES = ('  File "',)

_START = re.compile(
    r"[ +]*+(?:\^C)?(?:Exception Group )?Traceback \(most recent call last\):|(?:\S++ )?\.*+Fatal Python error: "
)
_CHAINED = ("During handling of the above", "The above exception was")
_FRAME = re.compile(r'  File "[^"]++", line \d')
_RAISED = re.compile(r"[\w.]*?(?:Error|Exception)(?:: |$)")


def read(output: Output) -> Report | None:
    starts = [at for at, _ in output.find(_START)]
    if not starts and output.find(_RAISED):
        # A syntax error in the script itself has no heading, and `| tail` may have cut one off.
        starts = [at for at, _ in output.find(_FRAME)[:1]]
    if not starts:
        return None
    start = starts.pop()
    while starts and start >= 2 and output.lines[start - 2].startswith(_CHAINED):
        start = starts.pop()
    body = output.lines[start:]
    frames = frames_in(line for line in body if line.lstrip(" |").startswith('File "'))
    if "Fatal Python error" in body[0]:
        return Report("python", "other", start, errors=[Finding("", "", body[0], frames[::-1], start)])
    return Report("python", "other", start, errors=[Finding("", "", raised_in(body), frames, start)])
