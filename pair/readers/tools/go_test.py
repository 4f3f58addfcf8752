"""`go test`: plain, `-v` and `-json`."""

import json
import re
from collections import defaultdict

from pair.readers.frames import Frame, frames_on
from pair.readers.report import Finding, Output, Report, first_words, indent

CLUES = ("--- FAIL", "--- PASS", "ok  ", "FAIL\t", "FAIL  ", "[no test files]", "=== RUN")

_PACKAGE = re.compile(r"(ok|FAIL|\?)\s++(\S++)\s++(\[[a-z ]++\]|\(cached\)|[\d.]++s\b)(.*)")
_RESULT = re.compile(r" *+--- (PASS|FAIL|SKIP): (\S++) \(")
_RUNNING = re.compile(r"=== (?:RUN|CONT|NAME|PAUSE) ++(\S++)")
_LOGGED = re.compile(r"\s++(\S+\.go):(\d{1,9}): ?(.*)")
_COMPLAINT = re.compile(r"\b(?:got|want|should|must)|expect|err|fail|mismatch|!=", re.I)
_PANIC = re.compile(r"(?:panic|fatal error): ")
_TIMED_OUT = re.compile(r"\t\t?(Test\S*+) \(\d")
_EVENT = re.compile(r'\{"(?:Time|Action|ImportPath)":')


def read(output: Output) -> Report | None:
    events = output.find(_EVENT)
    plain = Output(_printed(output)) if events else output
    packages, results = plain.find(_PACKAGE), plain.find(_RESULT)
    if not packages and not results:
        return None
    report = Report("go", "tests", events[0][0] if events else min(at for at, _ in (*packages[:1], *results[:1])), 0)
    start = 0
    for at, found in packages:
        _read_package(found[2], plain.lines[start:at], start, report)
        report.broken |= found[1] == "FAIL" and not found[3].startswith("[")
        report.complete &= not found[3].endswith("failed]")
        start = at + 1
    _read_package("", plain.lines[start:], start, report)
    report.failed = len(report.failures)
    ran_some = any(found[1] != "?" and "[no tests to run]" not in found[4] for _, found in packages)
    if (ran_some or results) and not plain.find(_RUNNING):
        report.passed = None  # Only `-v` names the tests that pass.
    return report


def _printed(output: Output) -> str:
    """What `-v` would have printed, with each package's lines together."""
    by_package: defaultdict[str, list[str]] = defaultdict(list)
    for line in output.text.split("\n"):
        try:
            event = json.loads(line) if _EVENT.match(line) else {}
        except (ValueError, RecursionError):
            continue
        by_package[str(event.get("Package"))].append(str(event.get("Output", "")))
    return "".join(text for texts in by_package.values() for text in texts)


def _read_package(package: str, lines: list[str], start: int, report: Report) -> None:
    outcomes: dict[str, tuple[str, int]] = {}
    said: defaultdict[str, list[str]] = defaultdict(list)
    current, panic = "", len(lines)
    for at, line in enumerate(lines):
        if found := _RESULT.match(line):
            current = found[2]
            if outcomes.get(current, ("", 0))[0] != "FAIL":
                outcomes[current] = (found[1], start + at)
        elif found := _RUNNING.match(line):
            current = found[1]
        elif _PANIC.match(line):
            panic = at
            break
        elif line not in ("FAIL", "PASS"):
            said[current].append(line)
    crash = lines[panic:]
    if stuck := [found[1] for line in crash if (found := _TIMED_OUT.match(line))]:
        current = stuck[-1]
        outcomes[current] = ("FAIL", start + panic)
    parents = {name.rpartition("/")[0] for name in outcomes}
    failed = [name for name, (outcome, _) in outcomes.items() if outcome == "FAIL"]
    excused = {name[: slash.start()] for name in failed for slash in list(re.finditer("/", name))[:16]}
    for name, (outcome, at) in outcomes.items():
        id_ = f"{package} {name}".strip()
        if outcome == "PASS":
            report.passing.append(id_)
            report.passed = (report.passed or 0) + (name not in parents)
        elif outcome == "FAIL" and name not in excused:
            report.failures.append(explained(Finding(id_, name, at=at), package, said[name], crash * (name == current)))
    if crash:
        report.complete = False
        if current not in failed:
            report.errors.append(explained(Finding("", package, at=start + panic), package, [], crash))


def explained(failure: Finding, package: str, said: list[str], crash: list[str]) -> Finding:
    """The failure with its message and frames, from the panic that ended it or else from what it logged."""
    if crash:
        failure.message = crash[0].partition(" [recovered")[0]
        failure.frames = [frame for line in crash if indent(line) for frame in frames_on(line)]
        return failure
    # `t.Log` and `t.Error` print alike, so the words decide; failing those, a test's last line is its complaint.
    logged = [found for line in said if (found := _LOGGED.match(line))]
    logged = [found for found in logged if not found[3] or _COMPLAINT.search(found[3])] or logged[-1:]
    failure.frames = [Frame(found[1], int(found[2]), package) for found in logged]
    # testify leaves the first line empty and puts its words after `Error:`.
    worded = [found[3] for found in logged if found[3]] or [line for line in said if "Error:" in line] or said
    failure.message = first_words(worded)
    return failure
