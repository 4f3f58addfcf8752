"""Jest's default and verbose reporters."""

import re

from pair.readers.report import Outline, Output, Report, finding, indent, tally, until, untimed

CLUES = ("Test Suites: ", "  ● ", "No tests found")

_SUMMARY = re.compile(r"Tests: ++((?:\d++ \w++, )*+\d++ total)$")
_SUITES = re.compile(r"Test Suites: .* of \d++ total")
_FILE = re.compile(r" ?(?:PASS|FAIL) ++(?:\S++ ++)??(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$")
_FAILURE = re.compile(r"  ● (.+)")
_END = re.compile(r"Test Suites: |Summary of all failing tests|-++\||  console\.\w++$")
_TREE_END = re.compile(r"$|  ● ")
_RESULT = re.compile(r" ++([✓√✕×○✎]) (.+)")
_NO_TESTS = re.compile(r"No tests found(?:, exiting| related)")
_BROKEN_FILE = "Test suite failed to run"


def read(output: Output) -> Report | None:
    summaries, files = output.find(_SUMMARY), list(output.sections(_FILE))
    if not summaries and not (files and output.find(_FAILURE)):
        return next((Report("jest", "tests", at, 0, 0) for at, _ in output.find(_NO_TESTS)), None)
    report = Report("jest", "tests", files[0][0] if files else summaries[0][0])
    broken = set()
    headless = output.lines[: files[0][0] if files else None]
    for start, file, part in [(-1, "", headless), *((at, found[1], part) for at, found, part in files)]:
        prefix = f"{file} › " if file else ""
        report.passing += [prefix + name for name in _passing(part)] if file else []
        for at, found, body in Output.of(part).sections(_FAILURE, _END):
            if found[1] == _BROKEN_FILE:
                broken.add(file)
                report.failures.append(finding(file or found[1], file or found[1], start + 1 + at, body))
            elif found[1] != "Console":
                report.failures.append(finding(prefix + found[1], found[1].split(" › ")[-1], start + 1 + at, body))
    if summaries:
        counts = tally(found[1] for _, found in summaries)
        report.passed, report.failed = counts["passed"], counts["failed"] + len(broken)
    report.complete = bool(summaries) and not broken and not (report.red and output.find(_SUITES))
    return report


def _passing(part: list[str]) -> list[str]:
    outline, names = Outline(), []
    for line in until(_TREE_END, part):
        result = _RESULT.match(line)
        path = outline.enter(indent(line), untimed(result[2]) if result else line.strip())
        if result and result[1] in "✓√":
            names.append(" › ".join(path))
    return names
