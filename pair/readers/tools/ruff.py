"""ruff in its full, concise and grouped formats; flake8 and pylint print the concise one."""

import re

from pair.readers.report import Output, Report, error_at

CLUES = (".py:", ".pyi:", "All checks passed!")

_RULE = r"(?:[A-Z]{1,5}\d{3,4}:?|[a-z]++(?:-[a-z]++)++:|SyntaxError:|unformatted:) .+"
_CONCISE = re.compile(rf"([^\s:][^:]*\.pyi?):(\d{{1,9}}):\d++: ({_RULE})")
_FULL = re.compile(_RULE)
_PLACE = re.compile(r" *+--> (.+\.pyi?):(\d{1,9}):\d++$")
_GROUP = re.compile(r"(\S+\.pyi?):$")
_GROUPED = re.compile(rf" ++(\d{{1,9}}):\d++ ++({_RULE})")
_PASSED = re.compile(r"All checks passed!$")


def read(output: Output) -> Report | None:
    errors = [error_at(at, *found.groups()) for at, found in output.find(_CONCISE)]
    for at, found in output.find(_PLACE):
        if _FULL.match(output.lines[at - 1]):
            errors.append(error_at(at - 1, found[1], found[2], output.lines[at - 1]))
    for at, file, body in output.sections(_GROUP):
        errors += [error_at(at, file[1], found[1], found[2]) for found in filter(None, map(_GROUPED.match, body))]
    lines = [error.at for error in errors] or [at for at, _ in output.find(_PASSED)]
    return Report("ruff", "build", lines[0], errors=errors) if lines else None
