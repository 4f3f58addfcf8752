"""A program that died: panics, uncaught exceptions, failed C assertions, sanitizers and signals."""

import re
import signal
from collections.abc import Iterable
from dataclasses import replace

from pair.readers.frames import Frame, frames_on
from pair.readers.report import Finding, Hit, Output, Report, first_words

CLUES = (
    *("panic", "fatal error: ", "Exception in thread", "Node.js v", "Error)", "stack traceback:", "Sanitizer"),
    *("Assertion", "Segmentation fault", "segmentation fault", "core dumped", "Bus error", "terminate called"),
    *("runtime error: ", "\n    at ", "Unhandled exception", "Fatal error: ", "== Invalid ", "Aborted"),
)

_SANITIZER = re.compile(
    r"""(?:==\d++==)?(?:ERROR|WARNING): \w+Sanitizer|[^"']+?:\d++:\d++: runtime error: """
    r"|==\d++== Invalid (?:read|write|free)"
)
_DEATH = re.compile(
    r"panic: |fatal error: (?:all goroutines|concurrent map|stack overflow)"
    r"|thread '[^']*+' (?:\(\d++\) )?(?:panicked at|has overflowed)"
    r'|Exception in thread "|Unhandled exception\. |(?:PHP )?Fatal error: ++Uncaught |thread \d++ panic: '
    r"|[^\s:]++:\d++:in [`'].*\([\w:]++\)$"
    r"|(?:\S*/)?(?:lua[\d.]*+|luajit): "
    rf"|{_SANITIZER.pattern}"
    r"|[^\s:]++: [^\s:]++:\d++: .*Assertion .* failed|Assertion failed: "
    r"|terminate called "
    r"|(?:\S++: (?:line \d++: )?)? *+(?:\d++ )?(?:[Ss]egmentation fault|Bus error|Aborted(?: ++\(core dumped\)|$))"
)
_THROWN = re.compile(r" ?(?:Uncaught |Exception during run: )?\w*?(?:Error|Exception)(?: \[\w++\])?(?::|$)")
_JAVASCRIPT_FRAME = re.compile(r" ++at .*:\d++:\d++\)?(?: \{)?$")
_SOURCE_HEADING = re.compile(r"(?:file://)?/\S+:\d++$")
_FRAME = re.compile(r"(?:==\d++==)?\s++(?:at |by 0x|from |#\d++ |\S+:\d)|\S++ 0x[0-9a-f]++ in |#\d++ /")
_CAUSE = re.compile(r"(?:Caused by|\s++\[cause\]): (.+)")
_INCIDENTAL = re.compile(r'^==\d++== ?(?:ERROR: )?|^Exception in thread "[^"]*+" | \(pc 0x.*| at pc 0x.*')
_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)


def read(output: Output) -> Report | None:
    return _report(output, output.find(_DEATH)[:1] or _thrown(output))


def by_signal(exit_code: int) -> Finding | None:
    """The crash that an exit code stands for, as a shell or a parent process reports it."""
    number = exit_code - 128 if exit_code > 0 else -exit_code
    return Finding("", "", (signal.strsignal(number) or "").partition(":")[0]) if number in _SIGNALS else None


def sanitizer_reports(output: Output) -> list[Report]:
    is_likely = any(clue in output.text for clue in ("Sanitizer", "runtime error: ", "== Invalid "))
    return list(filter(None, [_report(output, output.find(_SANITIZER))])) if is_likely else []


def _report(output: Output, hits: list[Hit]) -> Report | None:
    for at, found in hits:
        body = output.lines[at + 1 :]
        # Node puts the place of a syntax error above the message.
        heading = filter(_SOURCE_HEADING.match, output.lines[max(0, at - 5) : at])
        told = [*heading, found.string, *filter(_FRAME.match, body)]
        message = first_words(
            body[:1] if found.string.startswith("thread ") and found.string[-1] == ":" else [found.string]
        )
        error = Finding("", "", message, _frames(told), at)
        return Report("crash", "other", at, errors=[error], crash=_root_cause(error, body))
    return None


def _frames(lines: Iterable[str]) -> list[Frame]:
    return [frame for line in lines for frame in frames_on(line)]


def _root_cause(error: Finding, body: list[str]) -> Finding:
    """The error in few words. If it wraps others, as Java's and JavaScript's may, the innermost of them first."""
    what = _INCIDENTAL.sub("", error.message)
    for at, cause in Output.of(body).find(_CAUSE)[-1:]:
        frames = _frames(filter(_FRAME.match, body[at:])) + error.frames
        return replace(error, message=f"{cause[1]}, which led to {what}", frames=frames)
    return replace(error, message=what)


def _thrown(output: Output) -> list[Hit]:
    """The last JavaScript error that has a stack under it."""
    frames = output.find(_JAVASCRIPT_FRAME)
    return [(at, found) for at, found in output.find(_THROWN) if frames and at < frames[-1][0]][-1:]
