"""The reading of a tool that has no reader: its summary, the tests it marks, and its `file:line` places."""

import re

from pair.readers.frames import frames_in
from pair.readers.pass_fail_lines import listed, marked
from pair.readers.report import Finding, Output, Report
from pair.readers.summary import summary_of

_COMPLAINT_LINES = 60
_MENTION_LINES = 2_000

_ERROR_WORDS = re.compile(r"error|exception|fatal|fail|panic|cannot|can't|not found|denied|no such", re.I)
_GAVE_UP = re.compile(
    r"g?make(?:\[\d++\])?: \*\*\* |npm (?:ERR!|error) |FAIL(?:ED)?(?:$| \()|exit status [1-9]|(?:\[INFO\] )?BUILD FAIL"
    r"|error: (?:doc)?test failed|Found [1-9]\d*+ errors?(?:\.| in )|Errors while running CTest|ninja: build stopped"
)
_LOG_OR_CONTEXT = re.compile(r"\[?\d{2,4}[-/:]\d\d[-/:]\d\d|In file included from | ++from \S++$")
_WRAPPER_NOISE = re.compile(r"g?make(?:\[\d++\])?: |npm (?:ERR!|error)|error Command failed| ?ELIFECYCLE")


def read_tests(output: Output, expected: bool) -> Report | None:
    """The tests in an unknown runner's output. Weaker signs will do when the command is `expected` to run tests."""
    summary = summary_of(output, expected)
    failures, passing = marked(output)
    if summary is None and not (failures and passing) and not (expected and (failures or passing)):
        return None
    at, passed, failed = summary or (0, None, len(failures))
    if summary and passed is not None and failures and len(passing) > passed and len(failures) > failed:
        # The summary is only that of the last file.
        passed, failed = len(passing), len(failures)
    if failed != len(failures):
        failures = (listed(output, failed) or failures) if failed else []
    return Report("", "tests", at, (len(passing) or None) if passed is None else passed, failed, failures, passing)


def gave_up(output: Output) -> list[Report]:
    """A failed report if the output ends in a line such as `make: ***`, for when a pipe hid the exit code."""
    ending = output.lines[-3:]
    return [Report("", "other", len(output.lines) - 1, broken=True)] if any(map(_GAVE_UP.match, ending)) else []


def last_complaint(output: Output) -> Finding:
    """The line that best says what went wrong: the last that speaks of an error, or else the last of all."""
    said = [at for at, line in enumerate(output.lines) if line and not _WRAPPER_NOISE.match(line)][-_COMPLAINT_LINES:]
    at = next((at for at in reversed(said) if _ERROR_WORDS.search(output.lines[at])), said[-1] if said else 0)
    return Finding("", "", output.lines[at], at=at)


def as_complaint(line: str) -> str:
    """`line` from its last `error:` on. Empty if it is only the last thing that the program happened to print."""
    return re.split(r"(?i)(?<!\w)(?:error|fatal): ", line)[-1].rstrip(".") if _ERROR_WORDS.search(line) else ""


def mentions(output: Output) -> list[Finding]:
    """Each `file:line` near the end, as an error of its own."""
    first = max(0, len(output.lines) - _MENTION_LINES)
    lines = (
        (at, line)
        for at, line in enumerate(output.lines[first:], first)
        if (not _LOG_OR_CONTEXT.match(line) or _ERROR_WORDS.search(line))
        and not (line.lstrip().startswith("--> ") and output.lines[at - 1].startswith("warning"))
    )
    return [Finding("", "", line.strip(), frames, at) for at, line in lines if (frames := frames_in([line]))]
