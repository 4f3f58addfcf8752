"""From a command, its exit code and its output to a reading."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from pair.place import Place
from pair.runs import general, programs
from pair.runs.clip import Clip
from pair.runs.command import steps_of
from pair.runs.locate import Locator
from pair.runs.numbers import measures_in
from pair.runs.readers import reports_on
from pair.runs.reading import Failure, Reading
from pair.runs.report import Finding, Output, Report
from pair.runs.signature import signature_of
from pair.runs.terminal import render

_EXCERPT_CHARS = 2_000
_MESSAGE_CHARS = 300
_FAILURES = 1_000
_PLACES = 200
_FRAMES_PER_FAILURE = 200

# Hang-up, Ctrl-C, termination and Ctrl-Z (macOS, Linux), as a shell and as a parent process report them.
_INTERRUPTED = frozenset({129, 130, 143, 146, 148, -1, -2, -15})
_CLOSED_PIPE = frozenset({141, -13})
_NOT_STARTED = frozenset({126, 127})
_MOVED_TO = re.compile(
    r"(?:g?make(?:\[\d++\])?|ninja): Entering directory [`'](.+)'|rootdir: ([^,]++)| RUN  v\S++ (/.*)"
)
_CTRL_C = re.compile(r"KeyboardInterrupt$|(?:\^C)?(?:g?make(?:\[\d++\])?: \*\*\* .*Interrupt|signal: interrupt)")


def _unchanged(text: str) -> str:
    return text


def read_run(
    command: str,
    exit_code: int,
    output: bytes | str | None,
    cwd: Path,
    root: Path,
    mask: Callable[[str], str] = _unchanged,
) -> Reading:
    """Read one run. `output` is None when it was not seen. All text in the reading has been through `mask`."""
    command = mask(command)
    stopped = exit_code in _INTERRUPTED
    red_exit = exit_code != 0 and exit_code not in _CLOSED_PIPE and not programs.answers_no(command, exit_code)
    if programs.is_trivial(command):
        # What `cat` or `git log` shows is not a run, however red it looks.
        red = red_exit and not stopped
        return Reading(red=red, interrupted=stopped, complete=not stopped, signature=signature_of([command]) * red)
    shown = Output(mask(render(_decoded(output or b""))))
    report = _report(command, exit_code, shown)
    if stopped or report.interrupted or any(map(_CTRL_C.match, shown.lines[-2:])):
        return Reading(report.kind, report.tool, interrupted=True, complete=False, excerpt=_tail(shown))
    red = red_exit or report.red
    unsure = not red and (exit_code != 0 or programs.hides_exit_code(command)) and report.at < 0
    failing = {failure.id for failure in report.failures}
    reading = Reading(
        kind=report.kind,
        tool=report.tool,
        red=red,
        passed=report.passed,
        failed=report.failed,
        passing=tuple(id_ for id_ in dict.fromkeys(report.passing) if id_ not in failing),
        measures=() if red else measures_in(shown.lines, plain_times=report.kind == "other"),
        complete=report.complete and not unsure and (report.passed, report.failed) != (0, 0),
        excerpt=_tail(shown),
    )
    if not red:
        return reading
    return _explained(
        reading, report, shown, Locator(root, _folders(command, shown, cwd)), f"{report.tool} {exit_code}"
    )


def _decoded(output: bytes | str) -> str:
    clip = Clip()
    clip.add(output.encode(errors="replace") if isinstance(output, str) else output)
    return clip.bytes().decode(errors="replace")


def _report(command: str, exit_code: int, shown: Output) -> Report:
    """All that the tools said, as one report. Its `at` is negative when no reader knew the output."""
    promised, program = programs.kind_of(command)
    reports = reports_on(shown)
    tests, builds, crashes = ([r for r in reports if r.kind == kind] for kind in ("tests", "build", "other"))
    if exit_code == 0 and not programs.hides_exit_code(command):
        # A program that ends well may have logged a traceback, or shown a compiler's error, on its way.
        crashes = []
        builds = builds if promised == "build" or not tests else []
    if not tests and promised != "build" and (found := general.read_tests(shown, promised == "tests")):
        found.tool = program
        tests = [found] if found.red or found.passed or not builds else []
    broken = [report for report in builds if report.red]
    if any(report.red for report in tests):
        return _merged(tests, broken)
    if broken:
        return replace(_merged(broken, []), passing=[id_ for report in tests for id_ in report.passing])
    if tests:
        ended = all(report.complete for report in tests)
        return _merged(tests, [] if ended and exit_code == 0 else crashes)
    if crashes:
        return replace(_merged(crashes, []), kind=promised, complete=False)
    if builds and promised != "tests" and (promised == "build" or exit_code == 0):
        return _merged(builds, [])
    if exit_code in _NOT_STARTED:
        return Report(program, "other", -1, complete=False)
    # A runner that fails without a word of its usual output did not get to its tests.
    return Report(program, promised, -1, complete=promised != "tests" or exit_code == 0 or not shown.text)


def _merged(reports: list[Report], beside: list[Report]) -> Report:
    return replace(
        reports[0],
        passed=_sum([report.passed for report in reports]),
        failed=_sum([report.failed for report in reports]),
        failures=[failure for report in reports for failure in report.failures],
        passing=[id_ for report in reports for id_ in report.passing],
        errors=[error for report in (*reports, *beside) for error in report.errors],
        broken=any(report.red for report in (*reports, *beside)),
        complete=all(report.complete for report in reports) and not beside,
        interrupted=any(report.interrupted for report in reports),
    )


def _sum(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def _folders(command: str, shown: Output, cwd: Path) -> list[Path]:
    """Where relative paths may start from, the likeliest first."""
    typed = [cwd / step.folder for step in reversed(steps_of(command))]
    announced = [(bool(found[2]), cwd / (found[1] or found[2] or found[3])) for _, found in shown.find(_MOVED_TO)]
    entered = [folder for is_root, folder in reversed(announced) if not is_root]
    roots = [folder for is_root, folder in announced if is_root]
    return [*entered[:3], *list(dict.fromkeys(typed))[:3], cwd, *roots[:1]]


def _explained(reading: Reading, report: Report, shown: Output, locator: Locator, ending: str) -> Reading:
    """Add what failed and where to a red reading."""
    failures = _distinct(report.failures)[:_FAILURES]
    findings = [*failures, *report.errors[:_FAILURES]]
    if not findings:
        at = general.telling_line(shown)
        findings = [Finding("", report.tool, shown.lines[at].strip(), [], at)]
        if not report.passed:
            findings += general.mentions(shown)
    problems: dict[Place, Failure] = {}
    located = []
    for found in findings:
        places = [place for frame in found.frames[:_FRAMES_PER_FAILURE] if (place := locator.place(frame))]
        failure = Failure(found.id, found.name, next(iter(places), None), _one_line(found.message))
        located.append(failure)
        for place in places:
            problems.setdefault(place, replace(failure, id=failure.id or str(place), place=place))
    kept = list(problems.items())[:_PLACES]
    said = [f"{failure.id} {failure.place.file if failure.place else ''} {failure.message}" for failure in located]
    return replace(
        reading,
        failures=tuple(located[: len(failures)]),
        places=tuple(place for place, _ in kept),
        problems=tuple(problem for _, problem in kept),
        signature=signature_of(said if any(part.strip() for part in said) else [ending]),
        excerpt=_excerpt(shown, findings[0].at) if report.failures or report.errors else reading.excerpt,
    )


def _distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[str, Finding] = {}
    for found in findings:
        first.setdefault(found.id, found)
    return list(first.values())


def _one_line(message: str) -> str:
    line = " ".join(message.split())
    return line if len(line) <= _MESSAGE_CHARS else line[: _MESSAGE_CHARS - 1] + "…"


def _tail(shown: Output, chars: int = _EXCERPT_CHARS) -> str:
    text = "\n".join(shown.lines[-100:])
    if len(text) > chars:
        text = text[-chars:].partition("\n")[2] or text[-chars:]
    return text.strip("\n")


def _excerpt(shown: Output, at: int) -> str:
    """The first failure, and the summary that ends the run."""
    rest = "\n".join(shown.lines[at : at + _EXCERPT_CHARS])
    if len(rest) <= _EXCERPT_CHARS and len(shown.lines) <= at + _EXCERPT_CHARS:
        return rest.strip("\n")
    ending = "\n…\n" + _tail(shown, _EXCERPT_CHARS // 4)
    opening = rest[: _EXCERPT_CHARS - len(ending)]
    return (opening.rpartition("\n")[0] or opening) + ending
