"""The Go compiler and `go vet`."""

import re

from pair.readers.report import Output, Report, error_at

CLUES = (".go:",)

_ERROR = re.compile(r"(?:vet: )?([^\s:]+\.go):(\d{1,9}):\d++: (.+)")
_IN_JSON = re.compile(
    r'\{"ImportPath":"[^"]*+","Action":"build-output","Output":"([^\s:]+\.go):(\d{1,9}):\d++: (.+)\\n"'
)


def read(output: Output) -> Report | None:
    errors = [error_at(at, *found.groups()) for at, found in (*output.find(_ERROR), *output.find(_IN_JSON))]
    return Report("go", "build", errors[0].at, errors=errors) if errors else None
