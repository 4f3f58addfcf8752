"""A Python program's last traceback, with those chained to it."""

import re
from dataclasses import replace
from itertools import pairwise

from pair.readers.frames import Frame, frames_in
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
    chain = [starts.pop()]
    while starts and chain[0] >= 2 and output.lines[chain[0] - 2].startswith(_CHAINED):
        chain.insert(0, starts.pop())
    start, body = chain[0], output.lines[chain[0] :]
    if "Fatal Python error" in body[0]:
        error = Finding("", "", body[0], _frames(body)[::-1], start)
        return Report("python", "other", start, errors=[error], crash=error)
    error = Finding("", "", raised_in(body), _frames(body), start)
    tracebacks = [output.lines[begin:end] for begin, end in pairwise([*chain, len(output.lines)])]
    return Report("python", "other", start, errors=[error], crash=_root_cause(error, tracebacks))


def _frames(lines: list[str]) -> list[Frame]:
    return frames_in(line for line in lines if line.lstrip(" |").startswith('File "'))


def _root_cause(error: Finding, tracebacks: list[list[str]]) -> Finding:
    """The exception that the last one was raised for. One that broke out of a handler by mistake is its own cause."""
    root = len(tracebacks) - 1
    while root and _is_raised_on_purpose(tracebacks[root]):
        root -= 1
    if root == len(tracebacks) - 1:
        return replace(error, frames=_frames(tracebacks[root]))
    frames = [frame for traceback in tracebacks[root:] for frame in _frames(traceback)]
    return replace(error, message=f"{raised_in(tracebacks[root])}, which led to {error.message}", frames=frames)


def _is_raised_on_purpose(traceback: list[str]) -> bool:
    innermost = max((at for at, line in enumerate(traceback) if _FRAME.match(line)), default=0)
    return any(line.lstrip().startswith("raise ") for line in traceback[innermost + 1 : innermost + 2])
