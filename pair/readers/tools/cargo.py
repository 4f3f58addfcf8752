"""`cargo test`, which prints one result line for each target."""

import re

from pair.readers.frames import frames_on
from pair.readers.report import Finding, Output, Report, finding, gist, tally

CLUES = ("test result: ", "\nrunning ")

_SUMMARY = re.compile(r"test result: (?:ok|FAILED)\. (.+)")
_RUNNING = re.compile(r"running \d++ tests?$")
_RESULT = re.compile(r" ?test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED)$|(\S++) --- FAILED$")
_EXPLAINED = re.compile(r"---- (.+) stdout ----$")
_LIST = re.compile(r"failures:$")
_LIST_END = re.compile(r"(?!    \S)")
_PANIC = re.compile(r"thread '([^']*+)' (?:\(\d++\) )?(?:panicked at |has overflowed)")
_END = re.compile(r"failures:$|successes:$|test |note: (?:run with|Some details)")
_FRAME = re.compile(r" ++(?:at|-->) |note: test did not panic")
_STOPPED = re.compile(r"error: (?:doc)?test failed, to rerun")


def read(output: Output) -> Report | None:
    summaries, started = output.find(_SUMMARY), output.find(_RUNNING)
    if not summaries and not started:
        return None
    report = Report("cargo", "tests", (started or summaries)[0][0])
    failed: dict[str, int] = {}
    for at, found in output.find(_RESULT):
        if found[2] == "ok":
            report.passing.append(found[1])
        else:
            failed[found[1] or found[3]] = at
    for at, _, names in output.sections(_LIST, _LIST_END):
        failed |= {name.strip(): at for name in names}
    # Under `--nocapture` a panic stands alone, and its thread has the test's name.
    told = {found[1]: (at, [found.string, *body]) for at, found, body in output.sections(_PANIC, _END)}
    if len(summaries) < len(started):
        failed |= {name: at for name, (at, body) in told.items() if "has overflowed" in body[0]}
    told |= {found[1]: (at, body) for at, found, body in output.sections(_EXPLAINED, _END)}
    report.failures = [_failure(name, *told.get(name, (at, []))) for name, at in failed.items()]
    if summaries:
        counts = tally(found[1] for _, found in summaries)
        report.passed, report.failed = counts["passed"], max(counts["failed"], len(failed))
    # Cargo gives up at the first target that fails, unless it was told to go on.
    stopped = bool(output.find(_STOPPED))
    report.broken = stopped
    report.complete = len(summaries) >= len(started) and (not stopped or " failed:\n    `" in output.text)
    return report


def _failure(id_: str, at: int, body: list[str]) -> Finding:
    panic = next((index for index, line in enumerate(body) if _PANIC.match(line)), None)
    failure = finding(id_, id_.rpartition("::")[2], at, body)
    failure.frames = [frame for line in body if _PANIC.match(line) or _FRAME.match(line) for frame in frames_on(line)]
    if panic is not None:
        failure.message = gist(body[panic + 1 :]) if body[panic].endswith(":") else body[panic]
    return failure
