"""GoogleTest, and the runners that copy its layout."""

import re

from pair.readers.report import Output, Report, finding, untimed

CLUES = ("[ RUN      ]", "[==========]")

_ROW = re.compile(r"\[ *+(RUN|OK|FAILED|ERROR|SKIPPED|PASSED|=++|-++) *+\] (?!--- )(.+)")
_COUNT = re.compile(r"(\d{1,9}) (?:test|error)")
_PLACE_FIRST = re.compile(r"^\S++ @ \d++: ")


def read(output: Output) -> Report | None:
    rows = list(output.sections(_ROW))
    if not rows:
        return None
    report = Report("gtest", "tests", rows[0][0])
    said: list[str] = []
    started = rows[0][0]
    for at, found, body in rows:
        name = _name(found[2])
        if count := _COUNT.match(found[2]):
            if found[1] == "PASSED":
                report.passed = (report.passed or 0) + int(count[1])
        elif found[1] == "RUN":
            started, said = at, body
        elif found[1] == "OK":
            report.passing.append(name)
        elif found[1] in ("FAILED", "ERROR"):
            # `--gtest_brief` prints no RUN line before what a test says.
            said = said or output.lines[max(started + 1, at - 40) : at]
            report.failures.append(finding(name, name, started, said))
        if found[1] != "RUN":
            started, said = at, []
    at, last, body = rows[-1]
    if last[1] == "RUN":
        report.failures.append(finding(_name(last[2]), _name(last[2]), at, body))
    report.failed = len({failure.id for failure in report.failures})
    report.complete = report.passed is not None
    return report


def _name(text: str) -> str:
    return _PLACE_FIRST.sub("", untimed(text).partition(", where ")[0])
