"""RSpec's progress and documentation formats."""

import re

from pair.readers.frames import frames_in
from pair.readers.report import Finding, Output, Report, gist, tally

CLUES = (" example, ", " examples, ")

_SUMMARY = re.compile(r"\d++ examples?, \d++ failures?")
_PART = re.compile(r"(Failures):$|Pending: |Finished in |Top \d++ slowest")
_FAILURE = re.compile(r"  \d++\) (.+)")
_RERUN = re.compile(r"rspec (\S++) # (.+)")
_NOT_LOADED = re.compile(r"(?:An error occurred while loading|While loading) (\S+?)(?:\.$| a )")
_FRAME = re.compile(r" *+# ")


def read(output: Output) -> Report | None:
    summaries = output.find(_SUMMARY)
    if not summaries:
        return None
    failures: dict[str, Finding] = {}
    for start, part, lines in output.sections(_PART):
        for at, found, body in Output.of(lines if part[1] else []).sections(_FAILURE):
            failures[found[1]] = _failure(found[1], start + 1 + at, body)
    for at, found in output.find(_RERUN):
        # The heading of a pending example that passed ends in FIXED.
        failure = failures.get(f"{found[2]} FIXED") or failures.setdefault(found[2], Finding(found[2], found[2], at=at))
        failure.frames += frames_in([found[1]])
    failures |= {found[1]: _failure(found[1], at, body) for at, found, body in output.sections(_NOT_LOADED, _PART)}
    counts = tally(found.string for _, found in summaries)
    failed, outside = counts["failure"] + counts["failures"], counts["error"] + counts["errors"]
    passed = max(0, counts["example"] + counts["examples"] - failed - counts["pending"])
    return Report(
        "rspec", "tests", summaries[0][0], passed, failed + outside, [*failures.values()], complete=not outside
    )


def _failure(name: str, at: int, body: list[str]) -> Finding:
    message = gist([line for line in body if not _FRAME.match(line)])
    return Finding(name, name, message, frames_in(filter(_FRAME.match, body)), at)
