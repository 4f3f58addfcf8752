"""What all the tools in one run said, as one report."""

from dataclasses import replace

from pair.readers import programs, unknown_tool
from pair.readers.report import Output, Report
from pair.readers.tools import crash, reports_on
from pair.readers.wrappers import Part

NOT_STARTED = frozenset({126, 127})


def report_on(command: str, exit_code: int, shown: Output, parts: list[Part]) -> Report:
    """The one report on a command's output. Its `at` is negative when no reader knew the output."""
    promised, program = programs.kind_of(command)
    by_part = [(part, reports_on(part.output)) for part in parts]
    reports = [_in_the_whole(report, part) for part, found in by_part for report in found]
    tests, builds, crashes = ([r for r in reports if r.kind == kind] for kind in ("tests", "build", "other"))
    # A sanitizer reports a fault and may let the program go on.
    sanitized = crash.sanitizer_reports(shown)
    hidden = programs.hides_exit_code(command)
    if exit_code == 0 and not hidden:
        # A program that ends well may have logged a traceback, and a checker that does has only warned.
        crashes = sanitized
        builds = [replace(report, errors=[]) for report in builds] if promised == "build" or tests else builds
    elif hidden and not crashes:
        crashes = unknown_tool.gave_up(shown)
    broken = [report for report in builds if report.red]
    # The lines with no label come last. A count among them is the wrapper's own, once a task has been understood.
    is_understood = any(part.package and found for part, found in by_part)
    for part, found in by_part:
        if any(report.kind == "tests" for report in found) or (not part.package and (tests or is_understood)):
            continue
        unknown = unknown_tool.read_tests(part.output, promised == "tests" and not (part.package and found))
        # A runner may print its failed checks as compilers print errors, but then it counts tests too.
        if unknown and (unknown.passed or unknown.failures or not broken):
            tests.append(_in_the_whole(replace(unknown, tool=program), part))
    if any(report.red for report in tests):
        # A failed assertion prints a traceback, or in Rust a panic, and is no crash.
        died = [one for one in crashes if one.crash and one.crash.message.startswith(("panic: ", "Fatal Python"))]
        return replace(_merged(tests, broken), crash=next((one.crash for one in (*sanitized, *died)), None))
    if broken:
        return replace(_merged(broken, []), passing=[id_ for report in tests for id_ in report.passing])
    if tests:
        ended = all(report.complete for report in tests)
        return _merged(tests, sanitized or [one for one in crashes if not (ended and exit_code == 0 and one.errors)])
    if crashes:
        return replace(_merged(crashes, []), tool=program, kind=promised, complete=False)
    if (
        builds
        and promised != "tests"
        and (promised == "build" or (exit_code == 0 and programs.may_only_build(command)))
    ):
        return _merged(builds, [])
    if exit_code in NOT_STARTED:
        return Report(program, "other", -1, complete=False)
    # A runner that fails without a word of its usual output did not get to its tests.
    return Report(program, promised, -1, complete=promised != "tests" or exit_code == 0 or not shown.text)


def _in_the_whole(report: Report, part: Part) -> Report:
    """A report on one part, with its lines counted from the start of the whole output."""
    for found in {id(one): one for one in (*report.failures, *report.errors, report.crash) if one}.values():
        found.at += part.start
    return replace(report, at=report.at + part.start)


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
        crash=next((report.crash for report in (*reports, *beside) if report.crash), None),
    )


def _sum(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))
