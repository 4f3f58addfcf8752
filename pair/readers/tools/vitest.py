"""Vitest's default, verbose and dot reporters."""

import re

from pair.readers.report import Finding, Outline, Output, Report, finding, indent, tally, untimed

CLUES = (" Test Files ", "⎯ Failed ", "No test files found")

_SUMMARY = re.compile(r" ++Tests  (no tests|\d.*\((\d{1,9})\))$")
_FAILURE = re.compile(r" FAIL  (?!Tests failed\. )(?:\|[^|]++\| )?(.+)")
_UNHANDLED = re.compile(r"⎯++ (?:Unhandled Rejection|Uncaught Exception|Unhandled Error) ⎯")
_END = re.compile(r"⎯| Test Files ")
_ROW = re.compile(r" ++([✓×❯↓]) (?:\|[^|]++\| )?(.+)")
_GROUP = re.compile(r" \(\d++(?: tests?[^)]*+)?\)$")
_NO_TESTS = re.compile(r"No test files found, exiting")


def read(output: Output) -> Report | None:
    summaries = output.find(_SUMMARY) or output.find(_NO_TESTS)
    failures, broken = _failures(output)
    if not summaries and not (failures and "⎯ Failed " in output.text):
        return None
    report = Report("vitest", "tests", summaries[0][0] if summaries else failures[0].at, failures=failures)
    report.passing = _passing(output)
    report.errors = [finding("", "vitest", at, body) for at, _, body in output.sections(_UNHANDLED, _END)]
    if summaries:
        counts = tally(found[0] for _, found in summaries)
        report.passed, report.failed = counts["passed"], counts["failed"] + broken
    if " RERUN " in output.text:
        # A watcher also lists, and counts, the old failures of files that it did not run again.
        report.failed = len(failures)
    report.complete = bool(summaries) and not broken
    return report


def _failures(output: Output) -> tuple[list[Finding], int]:
    """The failures, and how many of them are files that did not load."""
    failures, broken = [], 0
    shared = Finding("", "")
    for at, found, body in reversed(list(output.sections(_FAILURE, _END))):
        id_ = found[1]
        if " > " not in id_:
            id_, broken = id_.partition(" [ ")[0], broken + 1
        # Tests that failed alike are listed together, above one explanation.
        shared = finding("", "", at, body) if body else shared
        failures.append(Finding(id_, id_.split(" > ")[-1], shared.message, shared.frames, at))
    return failures[::-1], broken


def _passing(output: Output) -> list[str]:
    outline, names = Outline(), []
    for _, found in output.find(_ROW):
        name = untimed(found[2])
        path = outline.enter(indent(found[0]), _GROUP.sub("", name))
        if found[1] == "✓" and not _GROUP.search(name):
            names.append(" > ".join(path))
    return names
