"""mypy and pyright."""

import re

from pair.readers.report import Output, Report, error_at

CLUES = (": error:", " - error: ", "Success: no issues", " informations")

_ERROR = re.compile(r" *+([^\s:][^:]*\.pyi?):(\d{1,9})(?::\d++){0,3}(?::| -) error: ?(.*)")
_SUMMARY = re.compile(r"Success: no issues found in |\d++ errors?, \d++ warnings?, \d++ informations?")


def read(output: Output) -> Report | None:
    errors = [error_at(at, *found.groups()) for at, found in output.find(_ERROR)]
    lines = [error.at for error in errors] or [at for at, _ in output.find(_SUMMARY)]
    tool = "pyright" if " information" in output.lines[-1] else "mypy"
    return Report(tool, "build", lines[0], errors=errors) if lines else None
