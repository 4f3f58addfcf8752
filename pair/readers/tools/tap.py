"""The Test Anything Protocol, with subtests before their parent (node, Perl) or in braces after it (vitest)."""

import re
from dataclasses import dataclass

from pair.readers.report import Finding, Output, Report, finding, first_words, indent, tally, untimed

CLUES = ("ok ", "1..", "Bail out!")

_POINT = re.compile(r" *+(not )?ok(?: (\d++)| (?=- ))(?: ++-)?(?: ++(.*))?$")
_PLAN = re.compile(r"1\.\.(\d{1,9})(?: #.*)?$")
_VERSION = re.compile(r"TAP version \d")
_BAIL_OUT = re.compile(r" *+Bail out!")
_TOTAL = re.compile(r"# (tests|pass|fail|cancelled) ++(\d{1,9})$")
_END = re.compile(r" *+(?:# Subtest|1\.\.\d|\.\.\.$|\}$)")
_DIRECTIVE = re.compile(r"(?<!\\)# *+(?:skip|todo)", re.I)
_MESSAGE = re.compile(r" *+(?:error|message): (.+)")
_QUOTED = re.compile(r"""^(['"])(.*)\1$""")
_DEPTH = 16


@dataclass
class _Point:
    depth: int
    path: list[str]
    at: int
    failed: bool
    counted: bool
    body: list[str]


def read(output: Output) -> Report | None:
    rows = list(output.sections(_POINT, _END))
    plans, totals = output.find(_PLAN), output.find(_TOTAL)
    numbered = [at for at, found, _ in rows if found[2]]
    if not ((plans or output.find(_VERSION)) and (rows or totals)) and len(numbered) < 2:
        return None
    points = _points(rows)
    report = Report("TAP", "tests", rows[0][0] if rows else totals[0][0])
    report.failures = [_failure(point) for point in points if point.failed and point.counted]
    report.passing = [" > ".join(point.path) for point in points if point.counted and not point.failed]
    report.passed, report.failed = len(report.passing), len(report.failures)
    counts = tally(f"{found[2]} {found[1]}" for _, found in totals)
    if counts["tests"] > len(rows):
        report.passed, report.failed = counts["pass"], counts["fail"] + counts["cancelled"]
    report.errors = [finding("", "TAP", at, [found.string]) for at, found in output.find(_BAIL_OUT)]
    planned = sum(int(found[1]) for _, found in plans)
    ran = sum(not found[0].startswith(" ") for _, found, _ in rows)
    report.complete = not report.errors and (bool(totals) or (bool(plans) and ran >= planned))
    return report


def _points(rows: list[tuple[int, re.Match[str], list[str]]]) -> list[_Point]:
    points: list[_Point] = []
    braces: list[_Point] = []
    for at, found, body in rows:
        text, depth = found[3] or "", min(indent(found[0]), _DEPTH * 4)
        name = untimed(text.removesuffix(" {").partition(" # time=")[0]).replace("\\#", "#") or f"test {found[2]}"
        suite = any(line.strip() == "type: 'suite'" for line in body[:4])
        point = _Point(depth, [name], at, bool(found[1]), not _DIRECTIVE.search(text), body)
        while braces and braces[-1].depth >= depth:
            braces.pop()
        if braces:
            point.path = [*braces[-1].path, name]
            braces[-1].counted &= braces[-1].failed and not point.failed
        else:
            children = _deeper(points, depth)
            for child in children:
                child.path.insert(0, name)
            if children or suite:
                # A parent counts only when it failed for a reason of its own.
                point.counted &= point.failed and not any(child.failed and child.counted for child in children)
        if text.endswith(" {"):
            braces.append(point)
        points.append(point)
    return points


def _deeper(points: list[_Point], depth: int) -> list[_Point]:
    start = len(points)
    while start and points[start - 1].depth > depth:
        start -= 1
    return points[start:]


def _failure(point: _Point) -> Finding:
    body = [line.lstrip(" #") for line in point.body]
    message = ""
    for at, line in enumerate(body):
        if found := _MESSAGE.match(line):
            message = first_words(body[at + 1 :]) if found[1][0] in "|>" else _QUOTED.sub(r"\2", found[1])
            break
    # Node's `location` is where the test begins, which is less use than its stack.
    return finding(" > ".join(point.path), point.path[-1], point.at, sorted(body, key=_is_location), message)


def _is_location(line: str) -> bool:
    return line.startswith("location:") or " @ " in line
