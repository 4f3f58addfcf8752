"""rustc and clippy, and the checkers that copy their layout."""

import re

from pair.readers.report import Finding, Output, Report, error_at

CLUES = ("--> ", "┌─ ", "could not compile", "    Finished ")

_DIAGNOSTIC = re.compile(r"(error|warning)(?:\[[\w/-]++\])?: (.+)")
_PLACE = re.compile(r" *+(?:-->|┌─) (.+):(\d{1,9}):\d++$")
_SHORT = re.compile(r"([^\s:]+\.rs):(\d{1,9}):\d++: error(?:\[\w++\])?: (.+)")
_GAVE_UP = re.compile(r"error: could not compile ")
_FINISHED = re.compile(r" ++Finished .* target\(s\) in ")


def read(output: Output) -> Report | None:
    errors = [error_at(at, *found.groups()) for at, found in output.find(_SHORT)]
    signs = [at for at, _ in output.find(_FINISHED)]
    for at, found, body in output.sections(_DIAGNOSTIC):
        if place := next(filter(None, map(_PLACE.match, body[:3])), None):
            signs.append(at)
            if found[1] == "error":
                errors.append(error_at(at, place[1], place[2], found[2]))
    errors = errors or [Finding("", "", found.string, at=at) for at, found in output.find(_GAVE_UP)]
    return Report("rustc", "build", errors[0].at if errors else signs[0], errors=errors) if errors or signs else None
