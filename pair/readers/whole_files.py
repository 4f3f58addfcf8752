"""The test files that a run's output shows to have run with no test skipped or left out."""

import re

from pair.readers.report import Output

_LEFT_OUT = re.compile(r".*\b\d++ deselected\b|Ran all test suites.* with tests matching|.*Test name pattern: ")
_PYTEST = re.compile(r"(?:(\S+\.py) )?([.FEsxXRu,]++) *+(?:\[ *+[\d/%]++\])?$")
_VITEST = re.compile(r" [✓❯↓] (?:\|[^|]++\| )?(\S+\.[cm]?[jt]sx?) ++\((\d++ tests?[^)]*+)\)")
_JEST = re.compile(r" ?(?:PASS|FAIL) ++(?:\S++ ++)??(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$")
_GO = re.compile(r"ok\s++(\S++)\s++(?:\(cached\)|[\d.]++s\b)(?!.*no tests to run)")


def whole_files(tool: str, output: Output, skipped: int) -> tuple[str, ...] | None:
    """As they are printed, and for Go their packages. None if it names no file, and says of no test that it left it."""
    if output.find(_LEFT_OUT):
        return ()
    is_whole: dict[str, bool] = {}
    if tool == "pytest":
        file = ""
        for _, found in output.find(_PYTEST):
            # A long file's letters go on in the next line.
            if file := found[1] or file:
                is_whole[file] = is_whole.get(file, True) and not found[2].strip(".F")
    elif tool == "vitest":
        is_whole = {found[1]: not re.search("skipped|todo", found[2]) for _, found in output.find(_VITEST)}
    elif tool == "jest":
        is_whole = {found[1]: not skipped for _, found in output.find(_JEST)}
    elif tool == "go":
        return tuple(found[1] for _, found in output.find(_GO))
    return tuple(file for file, whole in is_whole.items() if whole) if is_whole or skipped else None
