"""gotestsum, which repeats each failure under its own heading and ends with one count for all packages."""

import re

from pair.readers.report import Finding, Output, Report, tally
from pair.readers.tools.go_test import explained

CLUES = ("DONE ",)

_SUMMARY = re.compile(r"DONE (?:\d++ runs, )?\d++ tests?(?:, \d++ \w++)*+ in \d")
_FAILURE = re.compile(r"=== FAIL: (\S++) (\S*+) ?(?:\(re-run \d++\) )?\(")
_PASSED = re.compile(r"PASS (\S+?)\.((?:Test|Example|Fuzz)\S*+) \(")
_END = re.compile(r"=== |DONE \d")


def read(output: Output) -> Report | None:
    summaries = output.find(_SUMMARY)
    if not summaries:
        return None
    counts = tally(found.string for _, found in summaries)
    report = Report(
        "go", "tests", summaries[0][0], quotes=range(0) if "=== Errors" in output.text else range(summaries[-1][0])
    )
    sections = list(output.sections(_FAILURE, _END))
    parents = {(found[1], found[2].rpartition("/")[0]) for _, found, _ in sections}
    for at, found, body in sections:
        panic = next((line for line, text in enumerate(body) if text.startswith("panic: ")), len(body))
        report.complete &= panic == len(body)
        if found[2] and (found[1], found[2]) not in parents:
            failure = Finding(f"{found[1]} {found[2]}", found[2], at=at)
            report.failures.append(explained(failure, found[1], body[:panic], body[panic:]))
    failed = counts["failure"] + counts["failures"]
    report.passing = [f"{found[1]} {found[2]}" for _, found in output.find(_PASSED)]
    report.passed = max(0, counts["test"] + counts["tests"] - failed - counts["skipped"])
    report.failed = len(report.failures) or failed
    report.complete &= not counts["error"] + counts["errors"]
    return report
