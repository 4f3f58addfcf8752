"""Minitest, with Rails' variant."""

import re

from pair.readers.report import Output, Report, finding, tally

CLUES = (" assertions, ",)

_SUMMARY = re.compile(r"\d++ (?:runs|tests), \d++ assertions, \d++ failures, \d++ errors, \d++ skips")
_HEADING = re.compile(r" *+(?:\d++\) )?(Failure|Error|Skipped):$")
_TEST = re.compile(r"([^#]++#.+?)(?: \[([^\[\]]++)\])?:$")
_END = re.compile(r"\d++ runs, |(?:bin/)?rails test |Finished in ")
_PASSED = re.compile(r"([^#]++#.+) = [\d.]++ s = \.$")


def read(output: Output) -> Report | None:
    summaries = output.find(_SUMMARY)
    if not summaries:
        return None
    counts = tally(found[0] for _, found in summaries)
    failed = counts["failures"] + counts["errors"]
    passed = max(0, counts["runs"] + counts["tests"] - failed - counts["skips"])
    report = Report("minitest", "tests", summaries[0][0], passed, failed)
    for at, found, body in output.sections(_HEADING, _END):
        if found[1] != "Skipped" and body and (test := _TEST.match(body[0])):
            report.failures.append(finding(test[1], test[1].rpartition("#")[2], at, [test[2] or "", *body[1:]]))
    report.passing = [found[1] for _, found in output.find(_PASSED)]
    return report
