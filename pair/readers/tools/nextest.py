"""`cargo nextest`, which quotes cargo's own harness under each failure."""

import re

from pair.readers.report import Finding, Output, Report, finding, tally

CLUES = (" Summary [",)

_SUMMARY = re.compile(r" ++Summary \[[^\]]++\] (\d++/)?\d++ tests? run: (.+)")
_RESULT = re.compile(r" ++(PASS|FAIL|SIG[A-Z]++|TIMEOUT|ABORT) \[[^\]]++\] (?:\([^)]++\) )?\S++ (\S++)$")
_PANIC = re.compile(r" *+thread '.*panicked at ")


def read(output: Output) -> Report | None:
    summaries = output.find(_SUMMARY)
    if not summaries:
        return None
    counts = tally(found[2] for _, found in summaries)
    at, last = summaries[-1]
    report = Report("nextest", "tests", at, counts["passed"], counts["failed"] + counts["timed"], quotes=range(at))
    report.complete = not last[1]
    for at, found, body in output.sections(_RESULT):
        if found[1] == "PASS":
            report.passing.append(found[2])
        else:
            report.failures.append(_failure(found[2], at, body))
    return report


def _failure(id_: str, at: int, body: list[str]) -> Finding:
    panic = next((index for index, line in enumerate(body) if _PANIC.match(line)), None)
    message = "" if panic is None else " ".join(body[panic + 1 : panic + 2])
    return finding(id_, id_.rpartition("::")[2], at, body[panic:], message)
