"""Python's unittest, and the runners built on it, such as Django's."""

import re

from pair.readers.frames import frames_in
from pair.readers.report import Finding, Output, Report, raised_in, tally_labels, until

CLUES = ("Ran ", "\nFAIL: ", "\nERROR: ")

_RAN = re.compile(r"Ran (\d{1,9}) tests? in [\d.]++s$")
_VERDICT = re.compile(r"(?:OK|FAILED)(?: \((.*)\))?$")
_HEADING = re.compile(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S++) \(([\w.]*+)\)(.*)")
_END = re.compile(r"={70}|Ran \d++ test|Std(?:out|err):$")
_STARTED = re.compile(r"(\w++) \(([\w.]++)\)(?: \.\.\. |$)")
_UNKNOWN = re.compile(r"(?:AttributeError: .* has no attribute|ModuleNotFoundError: No module named) '([\w.]++)'")
# These fail outside any test, so they are not among those that ran.
_FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")


def read(output: Output) -> Report | None:
    ran = output.find(_RAN)
    failures, misnamed, failed_tests = [], [], set()
    for at, found, body in output.sections(_HEADING, _END):
        if output.lines[at - 1].startswith("=====") or ran:
            test = _id(found[1], found[2])
            frames = frames_in(line for line in body if 'File "' in line)
            if "._FailedTest" in test and (unknown := _unknown_name(found[1], body)):
                misnamed.append(Finding("", "", unknown, at=at))
                continue
            failures.append(Finding(test + found[3], found[1], raised_in(body), frames, at))
            failed_tests |= set() if found[1] in _FIXTURES else {test}
    if not ran and not failures:
        return None
    report = Report("unittest", "tests", ran[0][0] if ran else failures[0].at, failures=failures, complete=bool(ran))
    report.passing, report.errors = _passing(output), misnamed
    if ran:
        verdicts = [found[1] or "" for _, found in output.find(_VERDICT)]
        counts = tally_labels(verdict.replace("expected failures", "expected") for verdict in verdicts)
        report.failed = counts["failures"] + max(0, counts["errors"] - len(misnamed)) + counts["successes"]
        not_passed = len(failed_tests) if len(failures) == report.failed else report.failed
        total = sum(int(found[1]) for _, found in ran) - len(misnamed)
        report.passed = max(0, total - not_passed - counts["skipped"] - counts["expected"])
    return report


def _unknown_name(name: str, body: list[str]) -> str:
    """The loader's words if this failure is only a name on the command line that does not exist, or else nothing."""
    said = (found for line in body if (found := _UNKNOWN.match(line)))
    return next((found[0] for found in said if found[1].rpartition(".")[2] == name), "")


def _id(method: str, owner: str) -> str:
    """A test's id, with its method named once although Python 3.11 began to repeat it after the class."""
    return owner if owner.endswith(f".{method}") else f"{owner}.{method}".lstrip(".")


def _passing(output: Output) -> list[str]:
    return [
        _id(found[1], found[2])
        for at, found, body in output.sections(_STARTED)
        if any(line.endswith(" ... ok") for line in (output.lines[at], *until(_END, body[:1])))
    ]
