"""From a command, its exit code and its output to a reading."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from pair.phrasing import clipped, one_line
from pair.place import Place
from pair.privacy.plain import plain
from pair.readers import programs, unknown_tool
from pair.readers.clip import head_and_tail
from pair.readers.command import steps_of
from pair.readers.excerpt import ending_of, excerpt_from
from pair.readers.locate import Locator
from pair.readers.merge import NOT_STARTED, report_on
from pair.readers.numbers import measures_in
from pair.readers.packages import Packages, packages_asked_for
from pair.readers.reading import Crash, Failure, Reading, Warned
from pair.readers.report import Finding, Output, Report
from pair.readers.signature import signature_of
from pair.readers.summary import skipped_in
from pair.readers.tools import crash
from pair.readers.warnings import warnings_in
from pair.readers.whole_files import whole_files
from pair.readers.wrappers import joined, unwrapped

# The place in the project of each of a finding's frames.
Locate = Callable[[Finding], list[Place | None]]

_MESSAGE_CHARS = 300
_FAILURES = 1_000
_PLACES = 200
_FRAMES_PER_FAILURE = 200

# Hang-up, Ctrl-C, termination and Ctrl-Z (macOS, Linux), as a shell and as a parent process report them.
INTERRUPTED = frozenset({129, 130, 143, 146, 148, -1, -2, -15})
_CLOSED_PIPE = frozenset({141, -13})
_CONTAINERS = frozenset({"docker", "docker-compose", "podman", "podman-compose"})
_CTRL_C = re.compile(r"KeyboardInterrupt$|(?:\^C)?(?:g?make(?:\[\d++\])?: \*\*\* .*Interrupt|signal: interrupt)")
_NOTHING_FOR_GIT = re.compile(
    r"Aborting commit|(?:nothing|nothing added|no changes added) to commit|error: nothing to do"
)
_UNKNOWN_NAME = re.compile(r"git: '(.+)' is not a git command|\S*python[\d.]*+: No module named (\S++)$")
_PLACE_FIRST = re.compile(r"^[^\s:]++(?::\d++)++: (?=\S)")


def read_run(
    command: str,
    exit_code: int,
    output: bytes | str | None,
    cwd: Path,
    root: Path,
    mask: Callable[[str], str] = lambda text: text,
) -> Reading:
    """Read one run. `output` is None when it was not seen. All text in the reading has been through `mask`."""
    command = mask(plain(command))
    stopped = exit_code in INTERRUPTED
    red_exit = exit_code != 0 and exit_code not in _CLOSED_PIPE and not programs.answers_no(command, exit_code)
    if programs.is_trivial(command):
        # What `cat` or `git log` shows is not a run, however red it looks.
        red = red_exit and not stopped
        signature = signature_of([command]) if red else ""
        return Reading(red=red, interrupted=stopped, complete=not stopped, signature=signature)

    def tidy(text: str) -> str:
        # Text that a reader took out of XML or JSON was escaped, and so in disguise, when all was masked.
        return mask(plain(text.replace(f"{root}/", "")))

    shown, parts = joined([(mask(label), mask(text)) for label, text in unwrapped(head_and_tail(output or b""))])
    report = report_on(command, exit_code, shown, parts)
    failing = {failure.id for failure in report.failures}
    passing = tidy("\n".join(id_ for id_ in dict.fromkeys(report.passing) if id_ not in failing)).splitlines()
    reading = Reading(report.kind, report.tool, passed=report.passed, passing=tuple(passing), excerpt=ending_of(shown))
    if stopped or _was_stopped(report, shown, exit_code):
        return replace(reading, interrupted=True, complete=False, failed=None if report.failed else report.failed)
    red = red_exit or report.red
    unsure = not red and report.at < 0 and (exit_code != 0 or programs.hides_exit_code(command))
    cut_short = red and programs.stops_at_a_failure(command)
    complete = report.complete and not (unsure or cut_short) and (report.passed, report.failed) != (0, 0)
    reading = replace(reading, red=red, failed=report.failed, complete=complete, digest=_digest(report, shown))
    if report.kind == "tests":
        skipped = skipped_in(shown)
        reading = replace(reading, skipped=skipped, whole_files=whole_files(report.tool, shown, skipped))
    if red:
        reading = replace(reading, idle=_is_typo(command, exit_code, shown) or _git_had_nothing_to_do(command, shown))
    else:
        reading = replace(reading, measures=measures_in(shown.lines, plain_times=report.kind == "other"))
    warnings = warnings_in(shown)
    if not (red or warnings or report.kind == "tests"):
        return reading
    packages = Packages(shown, parts)
    in_container = any(step.program in _CONTAINERS for step in steps_of(command))
    locator = Locator(root, packages.folders(command, cwd), in_container)

    def locate(found: Finding) -> list[Place | None]:
        return [locator.place(frame, packages.at(found.at)) for frame in found.frames[:_FRAMES_PER_FAILURE]]

    reading = replace(reading, warnings=tuple(_located(warnings, locate, tidy)))
    if report.kind == "tests":
        reading = replace(reading, packages=locator.folders(packages.named or packages_asked_for(command)))
    if not red:
        return reading
    if died := report.crash or crash.by_signal(exit_code):
        depth, place = next(((depth, place) for depth, place in enumerate(locate(died)) if place), (0, None))
        reading = replace(reading, crash=Crash(_headline(tidy(died.message)), place, depth))
    report.failures = _distinct(report.failures, locate)
    return _explained(reading, report, shown, locate, tidy, exit_code)


def _digest(report: Report, shown: Output) -> str:
    if report.kind == "tests":
        return signature_of([shown.text]) if report.red else ""
    return sha256(shown.text.encode(errors="replace")).hexdigest()[:16] if shown.text.strip() else ""


def _located(warnings: list[tuple[Finding, bool]], locate: Locate, tidy: Callable[[str], str]) -> Iterator[Warned]:
    """Those in the project, each once. Like ones in a file are told apart by their order."""
    places = {(locate(found)[0], _headline(tidy(found.message))): is_repeated for found, is_repeated in warnings}
    earlier: Counter[str] = Counter()
    for (place, message), is_repeated in places.items():
        if place:
            key = signature_of([f"{place.file} {message}"])
            earlier[key] += 1
            yield Warned(place, message, f"{key}:{earlier[key]}", is_repeated)


def _was_stopped(report: Report, shown: Output, exit_code: int) -> bool:
    """Whether the output shows a Ctrl-C, which many programs catch before leaving with an ordinary exit code."""
    echoed = any(line.startswith("^C") or line.endswith("^C") for line in shown.lines[-30:])
    return (
        report.interrupted
        or any(map(_CTRL_C.match, shown.lines[-4:]))
        or (echoed and exit_code != 0 and not report.red)
    )


def _is_typo(command: str, exit_code: int, shown: Output) -> bool:
    """Whether what could not be started is a program of the line itself, rather than one that a script needs."""
    first = shown.lines[0]
    if unknown := _UNKNOWN_NAME.match(first):
        names = (programs.git_verb(step) if step.program == "git" else step.program for step in steps_of(command))
        return (unknown[1] or unknown[2]) in names
    blamed = not shown.text or any(f" {step.program}:" in f" {first}:" for step in steps_of(command))
    return exit_code in NOT_STARTED and blamed and ": line " not in first.replace("bash: line 1:", "")


def _git_had_nothing_to_do(command: str, shown: Output) -> bool:
    """Whether git had nothing to commit, or the user called it off with an empty message or list."""
    is_git = any(step.program == "git" for step in steps_of(command))
    return is_git and any(map(_NOTHING_FOR_GIT.match, shown.lines[-3:]))


def _distinct(failures: list[Finding], locate: Locate) -> list[Finding]:
    """Each failed test once. Namesakes in two packages are told apart by their files."""
    by_id: defaultdict[str, list[Finding]] = defaultdict(list)
    for found in failures[: _FAILURES * 2]:
        by_id[found.id].append(found)
    distinct = []
    for namesakes in by_id.values():
        by_file: dict[str, Finding] = {}
        for found in namesakes if len(namesakes) > 1 else ():
            for outermost in list(filter(None, locate(found)))[-1:]:
                by_file.setdefault(outermost.file, found)
        apart = len(by_file) > 1 and len({posixpath.basename(file) for file in by_file}) == 1
        distinct += [replace(one, id=f"{one.id} ({file})") for file, one in by_file.items()] if apart else namesakes[:1]
    return distinct[:_FAILURES]


def _explained(
    reading: Reading, report: Report, shown: Output, locate: Locate, tidy: Callable[[str], str], exit_code: int
) -> Reading:
    """Add what failed and where to a red reading."""
    tests = report.failures
    findings = [*tests, *report.errors[:_FAILURES]]
    if findings:
        reading = replace(reading, excerpt=excerpt_from(shown, findings[0].at))
    else:
        findings = [
            unknown_tool.last_complaint(shown),
            *([] if report.passed and not report.failed else unknown_tool.mentions(shown)),
        ]
    problems: dict[Place, Failure] = {}
    located = []
    for found in findings:
        places = list(filter(None, locate(found)))
        failure = Failure(tidy(found.id), tidy(found.name), next(iter(places), None), _headline(tidy(found.message)))
        located.append(failure)
        for place in places:
            if place not in problems and len(problems) < _PLACES:
                problems[place] = Failure(failure.id or str(place), failure.name or str(place), place, failure.message)
    said = [f"{failure.id} {failure.place.file if failure.place else ''} {failure.message}" for failure in located]
    return replace(
        reading,
        failures=tuple(located[: len(tests)]),
        problems=tuple(problems.values()),
        complaint="" if tests or problems else unknown_tool.as_complaint(located[0].message),
        signature=signature_of(said if any(map(str.strip, said)) else [f"{report.tool} exits with {exit_code}"]),
    )


def _headline(message: str) -> str:
    return clipped(_PLACE_FIRST.sub("", one_line(message)), _MESSAGE_CHARS)
