"""Catch2 and C++ doctest, which name a test only when it fails."""

import re

from pair.readers.report import Output, Report, finding, first_words, tally

CLUES = ("test cases:", "All tests passed (")

_SUMMARY = re.compile(r"(?:\[doctest\] )?test cases: *+\d++ \| (.+)")
_ALL_PASSED = re.compile(r"All tests passed \(\d++ assertions? in (\d{1,9}) test cases?\)")
_HEADING = re.compile(r"TEST CASE:  (.+)|-{40,}+$")
_END = re.compile(r"={40}")
_FAULT = re.compile(r"[^\s:]++:\d++: (?:FAILED:|(?:FATAL )?ERROR: (.+))")


def read(output: Output) -> Report | None:
    summaries, all_passed = output.find(_SUMMARY), output.find(_ALL_PASSED)
    if not summaries and not all_passed:
        return None
    counts = tally(found[1].replace("failed as expected", "expected") for _, found in summaries)
    passed = counts["passed"] + sum(int(found[1]) for _, found in all_passed)
    report = Report("Catch2", "tests", (summaries or all_passed)[0][0], passed, counts["failed"])
    above: list[str] = []
    for at, found, body in output.sections(_HEADING, _END):
        # Catch2 puts the name between two rules.
        name = found[1] or next(iter(above), "")
        if faults := [(index, fault) for index, line in enumerate(body) if (fault := _FAULT.match(line))]:
            index, fault = faults[0]
            message = fault[1] or first_words(body[index + 1 :])
            report.failures.append(finding(name, name, at, [fault.string for _, fault in faults], message))
        above = body
    return report
