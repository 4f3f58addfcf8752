"""Busted's terminal output."""

import re

from pair.readers.frames import frames_in
from pair.readers.report import Output, Report, finding, tally

CLUES = (" pending : ",)

_SUMMARY = re.compile(r"\d++ success(?:es)? / \d++ failures? / \d++ errors? / \d++ pending")
_HEADING = re.compile(r"(Failure|Error|Pending) (?:→|->) (.+)")


def read(output: Output) -> Report | None:
    summaries = output.find(_SUMMARY)
    if not summaries:
        return None
    counts = tally(found[0] for _, found in summaries)
    failed = sum(counts[word] for word in ("failure", "failures", "error", "errors"))
    report = Report("busted", "tests", summaries[0][0], counts["success"] + counts["successes"], failed)
    for at, found, body in output.sections(_HEADING):
        if found[1] != "Pending":
            name = next(iter(body), "") or found[2]
            failure = finding(name, name, at, body[1:])
            failure.frames += frames_in([found[2]])
            report.failures.append(failure)
    return report
