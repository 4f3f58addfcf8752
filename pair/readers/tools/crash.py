"""A program that died: panics, uncaught exceptions, failed C assertions, sanitizers and signals."""

import re

from pair.readers.frames import frames_on
from pair.readers.report import Finding, Hit, Output, Report, first_words

CLUES = (
    *("panic", "fatal error: ", "Exception in thread", "Node.js v", "Error)", "stack traceback:", "Sanitizer"),
    *("Assertion", "Segmentation fault", "segmentation fault", "core dumped", "Bus error", "terminate called"),
    *("runtime error: ", "\n    at "),
)

_SANITIZER = re.compile(r"""(?:==\d++==)?(?:ERROR|WARNING): \w+Sanitizer|[^"']+?:\d++:\d++: runtime error: """)
_DEATH = re.compile(
    r"panic: |fatal error: (?:all goroutines|concurrent map|stack overflow)"
    r"|thread '[^']*+' (?:\(\d++\) )?(?:panicked at|has overflowed)"
    r'|Exception in thread "'
    r"|[^\s:]++:\d++:in [`'].*\([\w:]++\)$"
    r"|(?:\S*/)?(?:lua[\d.]*+|luajit): "
    rf"|{_SANITIZER.pattern}"
    r"|[^\s:]++: [^\s:]++:\d++: .*Assertion .* failed|Assertion failed: "
    r"|terminate called "
    r"|(?:\S++: (?:line \d++: )?)? *+(?:\d++ )?(?:[Ss]egmentation fault|Bus error|Aborted ++\(core dumped\))"
)
_THROWN = re.compile(r" ?(?:Uncaught |Exception during run: )?\w*?(?:Error|Exception)(?: \[\w++\])?(?::|$)")
_JAVASCRIPT_FRAME = re.compile(r" ++at .*:\d++:\d++\)?(?: \{)?$")
_SOURCE_HEADING = re.compile(r"(?:file://)?/\S+:\d++$")
_FRAME = re.compile(r"\s++(?:at |from |#\d++ |\S+:\d)")


def read(output: Output) -> Report | None:
    return _report(output, output.find(_DEATH)[:1] or _thrown(output))


def sanitizer_reports(output: Output) -> list[Report]:
    is_likely = "Sanitizer" in output.text or "runtime error: " in output.text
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
        error = Finding("", "", message, [frame for line in told for frame in frames_on(line)], at)
        return Report("crash", "other", at, errors=[error])
    return None


def _thrown(output: Output) -> list[Hit]:
    """The last JavaScript error that has a stack under it."""
    frames = output.find(_JAVASCRIPT_FRAME)
    return [(at, found) for at, found in output.find(_THROWN) if frames and at < frames[-1][0]][-1:]
