"""One pure reader per tool. A module in this folder is found by itself.

It has `CLUES`, strings of which its tool's output holds at least one, and `read(output)`, which gives a report, or
None when the output is not its tool's after all.
"""

import importlib
import pkgutil
from functools import cache
from typing import Protocol, cast

from pair.readers.report import Output, Report


class Reader(Protocol):
    CLUES: tuple[str, ...]

    def read(self, output: Output) -> Report | None: ...


@cache
def all_readers() -> tuple[Reader, ...]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return tuple(cast(Reader, importlib.import_module(f"{__name__}.{name}")) for name in names)


def reports_on(output: Output) -> list[Report]:
    """A report for each tool that spoke, in order, leaving out those that another tool only quotes."""
    likely = (reader for reader in all_readers() if any(clue in output.text for clue in reader.CLUES))
    reports = [report for reader in likely if (report := reader.read(output))]
    own = [
        report
        for report in reports
        if not any(report.at in other.quotes and len(other.quotes) > len(report.quotes) for other in reports)
    ]
    return sorted(own, key=lambda report: report.at)
