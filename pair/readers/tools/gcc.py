"""gcc, clang and their linkers, and other compilers that print an error on one line."""

import re

from pair.readers.frames import Frame
from pair.readers.report import Finding, Output, Report, error_at

CLUES = ("error: ", "warning: ", "Error: ", "undefined reference", ".java:[", "): error ")

_DIAGNOSTIC = re.compile(r"([^\s:][^:]*+):(\d{1,9}):(?:\d++:)? (?:fatal )?([Ee]rror|warning): (.+)")
_REQUIRED = re.compile(r"([^\s:][^:]*+):(\d{1,9}):(?:\d++:)? ++required from here$")
_MAVEN = re.compile(r"\[ERROR\] ([^:]++):\[(\d{1,9}),\d++\] (.+)")
_MSBUILD = re.compile(r"([^\s(][^(]*+)\((\d{1,9})(?:,\d++)?\): error (?!TS)(\w++: .+)")
_LINKER = re.compile(
    r"[^\s:]++:(?: [^\s:]++:)?(?:(\d{1,9}):)?(?:\(\S+\):)? (?:undefined reference to|multiple definition of) "
    r"|(?:collect2|clang(?:\+\+)?(?:-\d++)?|gcc|g\+\+|cc1?(?:plus)?|ld(?:\.\w++)?): (?:fatal )?error: "
)
_LINKED_FILE = re.compile(r"(?<!\S)([^\s:]++):(\d{1,9}):")
# Other tools print these in the same layout, and have readers of their own.
_NOT_COMPILED = (".py", ".pyi", ".rs", ".rb", ".lua")


def read(output: Output) -> Report | None:
    said = [(at, found) for at, found in output.find(_DIAGNOSTIC) if not found[1].endswith(_NOT_COMPILED)]
    required = {at: Frame(found[1], int(found[2])) for at, found in output.find(_REQUIRED)}
    errors = [error_at(at, found[1], found[2], found[4]) for at, found in said if found[3] != "warning"]
    for error in errors:
        # An error in a library's template comes after the line that used it.
        above = error.at - 1
        while above > 0 and output.lines[above].startswith(" "):
            above -= 1
        error.frames += [required[above]] if above in required else []
    errors += [error_at(at, *found.groups()) for at, found in (*output.find(_MAVEN), *output.find(_MSBUILD))]
    for at, found in output.find(_LINKER):
        place = _LINKED_FILE.search(found[0]) if found[1] else None
        errors.append(error_at(at, place[1], place[2], found.string) if place else Finding("", "", found.string, at=at))
    if not said and not errors:
        return None
    return Report("compiler", "build", errors[0].at if errors else said[0][0], errors=errors)
