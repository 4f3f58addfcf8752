"""neotest's results, as Pair's consumer for it writes them out."""

import re

from pair.readers.frames import Frame
from pair.readers.report import Finding, Output, Report, gist

CLUES = ("neotest adapter: ",)

_ADAPTER = re.compile(r"neotest adapter: (.*)")
_TEST = re.compile(r"neotest (passed|failed|skipped): (.+)")
_PLACE = re.compile(r"  (.+):(\d{1,9})$")
# With these a test has the id that its runner prints, so a run in a terminal speaks of the same test.
_JOINED_BY = {"neotest-python": "::", "neotest-jest": " › "}


def read(output: Output) -> Report | None:
    adapter = _ADAPTER.match(output.lines[0])
    if adapter is None:
        return None
    # It says nothing of the tests that it was not asked to run.
    report = Report("neotest", "tests", 0, complete=False, quotes=range(len(output.lines)))
    for at, found, body in output.sections(_TEST):
        names = found[2].split(" ▸ ")
        id_ = _JOINED_BY.get(adapter[1], " > ").join(names)
        if found[1] == "passed":
            report.passing.append(id_)
        elif found[1] == "failed":
            frames = [Frame(place[1], int(place[2])) for line in body[:1] if (place := _PLACE.match(line))]
            report.failures.append(Finding(id_, names[-1], gist(body[1:]), frames, at))
    report.passed, report.failed = len(report.passing), len(report.failures)
    return report
