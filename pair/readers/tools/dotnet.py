"""`dotnet test`, which prints a summary for each project and framework."""

import re

from pair.readers.report import Output, Report, finding, tally_labels

CLUES = (" - Failed: ",)

_SUMMARY = re.compile(r"(?:Passed|Failed|Skipped)! ++- Failed: ++\d++, Passed: ")
_RESULT = re.compile(r"  (Passed|Failed) (\S.*) \[[^\[\]]++\]$")
_END = re.compile(r"\w++! ++- Failed: |Test run for |  Skipped ")
_ABORTED = re.compile(r"Test Run Aborted|The active test run was aborted")


def read(output: Output) -> Report | None:
    summaries = output.find(_SUMMARY)
    if not summaries:
        return None
    counts = tally_labels(output.lines[at] for at, _ in summaries)
    aborted = bool(output.find(_ABORTED))
    report = Report("dotnet", "tests", summaries[0][0], counts["passed"], counts["failed"])
    report.broken, report.complete = aborted, not aborted
    for at, found, body in output.sections(_RESULT, _END):
        if found[1] == "Passed":
            report.passing.append(found[2])
        else:
            report.failures.append(
                finding(found[2], found[2], at, [line for line in body if "Error Message:" not in line])
            )
    return report
