"""Mocha's spec reporter, and the others that end with its summary."""

import re

from pair.readers.report import Finding, Outline, Output, Report, finding, indent, untimed

CLUES = (" passing (",)

_PASSING = re.compile(r" {1,4}(\d{1,9}) passing \(\d[^)]*+\)$")
_FAILING = re.compile(r" {1,4}(\d{1,9}) failing$")
_FAILURE = re.compile(r"  \d++\) (.+)")
_END = re.compile(r" {1,4}\d++ passing |-++\|")
_PASSED = re.compile(r" ++[✓✔√] (.+)")
_TITLE_LINES = 20


def read(output: Output) -> Report | None:
    summaries = output.find(_PASSING)
    if not summaries:
        return None
    report = Report("mocha", "tests", summaries[0][0], sum(int(found[1]) for _, found in summaries), 0)
    for start, found, part in output.sections(_FAILING, _END):
        report.failed = (report.failed or 0) + int(found[1])
        explained = list(Output.of(part).sections(_FAILURE))[: int(found[1])]
        report.failures += [_failure(start + 1 + at, heading[1], body) for at, heading, body in explained]
    outline = Outline()
    for line in output.lines[: summaries[-1][0]]:
        if line.startswith("  "):
            passed = _PASSED.match(line)
            path = outline.enter(indent(line), untimed(passed[1]) if passed else line.strip())
            report.passing += [" ".join(path)] if passed else []
    # A hook that fails takes the tests under it along, uncounted.
    report.complete = not any('" hook' in failure.id for failure in report.failures)
    return report


def _failure(at: int, first: str, body: list[str]) -> Finding:
    """One failure from mocha's list. Its titles run over several lines, and the last ends in a colon."""
    titles = [first, *(line.strip() for line in body[:_TITLE_LINES])]
    last = next((index for index, title in enumerate(titles) if title.endswith(":")), 0)
    name = titles[last].removesuffix(":")
    return finding(" ".join([*titles[:last], name]), name, at, body[last:])
