"""The TypeScript compiler, plain and pretty."""

import re

from pair.readers.report import Output, Report, error_at

CLUES = ("error TS",)

_PLAIN = re.compile(r"(\S.*?)\((\d{1,9}),\d++\): error (TS\d++: .+)")
_PRETTY = re.compile(r"([^\s:][^:]*+):(\d{1,9}):\d++ - error (TS\d++: .+)")
_PLACELESS = re.compile(r"()()error (TS\d++: .+)")


def read(output: Output) -> Report | None:
    errors = [
        error_at(at, *found.groups()) for style in (_PLAIN, _PRETTY, _PLACELESS) for at, found in output.find(style)
    ]
    return Report("tsc", "build", errors[0].at, errors=errors) if errors else None
