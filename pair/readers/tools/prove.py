"""Perl's prove, which sums up the TAP of many files."""

import re

from pair.readers.report import Output, Report, finding, tally_labels

CLUES = ("Files=",)

_TOTALS = re.compile(r"Files=\d++, Tests=(\d{1,9}),")
_FILE = re.compile(r"(\S++) ++\(Wstat: .* Tests: \d++ Failed: (\d++)\)")
_FAILURE = re.compile(r"(?:\S++ \.++ \S*+ ?)?#   Failed test(?: '(.*)'| at (.+)\.)?$")
_END = re.compile(r"[^#]|# Looks like|#   Failed \(TODO\)")
_PASSED = re.compile(r"ok \d++ - ([^#]++)$")


def read(output: Output) -> Report | None:
    totals = output.find(_TOTALS)
    if not totals:
        return None
    files = output.find(_FILE)
    failed = tally_labels(found[0] for _, found in files)["failed"]
    passed = max(0, sum(int(found[1]) for _, found in totals) - failed)
    report = Report("prove", "tests", totals[0][0], passed, failed, quotes=range(totals[-1][0]))
    for at, found, body in output.sections(_FAILURE, _END):
        name = found[1] or found[2] or "a test without a name"
        told = " ".join(line.lstrip("# ") for line in body if not line.startswith("#   at "))
        report.failures.append(finding(name, name, at, [found[2] or "", *body], told))
    report.broken = "Result: FAIL" in output.text
    if not report.failures:
        report.failures = [finding(found[1], found[1], at, output.lines[: files[0][0]][-20:]) for at, found in files]
    report.passing = [found[1] for _, found in output.find(_PASSED)]
    return report
