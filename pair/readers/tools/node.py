"""The spec and dot reporters of `node --test`. Piped, older versions print TAP."""

import re

from pair.readers.frames import frames_in
from pair.readers.report import Outline, Output, Report, finding, indent, tally

CLUES = ("ℹ tests ", "Failed tests:\n\n✖")

_COUNT = re.compile(r"ℹ (tests|suites|pass|fail|cancelled) (\d{1,9})$")
_ROW = re.compile(r" *+(?:▶ (?P<group>.+)|(?P<mark>[✔✖﹣⚠]) (?P<name>.+) \([\d.]++ms\)(?P<directive> # .*)?)$")
_RECAP = re.compile(r"✖ failing tests:|Failed tests:")
_END = re.compile(r"ℹ |test at ")
_PARENT = re.compile(r"'\d++ subtests? failed'")


def read(output: Output) -> Report | None:
    totals, recaps = output.find(_COUNT), output.find(_RECAP)
    if not totals and not recaps:
        return None
    recap = recaps[0][0] if recaps else len(output.lines)
    report = Report("node", "tests", totals[0][0] if totals else recap)
    rows = list(output.sections(_ROW, _END))
    seen, leaves_passed = _read_tree([row for row in rows if row[0] < recap], report)
    in_tree = {failure.name: failure for failure in reversed(report.failures)}
    waiting = list(report.failures)
    for at, found, body in rows:
        if at < recap or found["mark"] != "✖" or found["directive"]:
            continue
        again = finding(found["name"], found["name"], at, body)
        again.frames += frames_in([output.lines[at - 1]]) if output.lines[at - 1].startswith("test at ") else []
        if failure := waiting.pop(0) if waiting and waiting[0].name == again.name else in_tree.get(again.name):
            failure.message, failure.frames, failure.at = again.message, again.frames, at
        elif not _PARENT.match(again.message):
            report.failures.append(again)
    counts = tally(f"{found[2]} {found[1]}" for _, found in totals)
    report.failed = len(report.failures)
    # Node's own counts take in tests that only hold subtests, so they serve only when rows are missing.
    if totals and seen >= counts["tests"]:
        report.passed = leaves_passed
    elif totals:
        report.passed, report.failed = counts["pass"], counts["fail"] + counts["cancelled"]
    return report


def _read_tree(rows: list[tuple[int, re.Match[str], list[str]]], report: Report) -> tuple[int, int]:
    """Fill in the report, and count the results and the leaves that passed."""
    outline, seen, passed = Outline(), 0, 0
    # For each open group by its depth, how many failures came before it.
    groups: dict[int, int] = {}
    for at, found, body in rows:
        depth = indent(found[0])
        path = outline.enter(depth, found["group"] or found["name"])
        if found["group"]:
            groups[depth] = len(report.failures)
            if found["group"].endswith("ms)"):
                del groups[depth]
            continue
        seen += 1
        before = groups.pop(depth, None)
        if found["directive"]:
            continue
        if found["mark"] == "✔":
            report.passing.append(" > ".join(path))
            passed += before is None
        elif found["mark"] == "✖" and before in (None, len(report.failures)):
            report.failures.append(finding(" > ".join(path), found["name"], at, body))
    return seen, passed
