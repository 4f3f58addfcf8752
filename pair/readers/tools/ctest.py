"""CTest, whose tests are whole programs."""

import re

from pair.readers.report import Output, Report, finding

CLUES = ("Test project ", "% tests passed")

_START = re.compile(r"Test project ")
_SUMMARY = re.compile(r"\d++% tests passed(?:, (\d{1,9}) tests? failed)? out of (\d{1,9})")
_RESULT = re.compile(r" *+\d++/\d++ Test ++#(\d++): (.+?) \.++ *+(.*)")
_LISTED = re.compile(r"\s++(\d++) - (.+) \(([^()]++)\)(?: .*)?$")
_END = re.compile(r" ++Start ++\d++: |\d++% tests passed|test \d++$")
_RELAYED = re.compile(r"(\d++): (.*)")
_TELLING = re.compile(r"assert|fail(?!ure$)|error|expect", re.I)


def read(output: Output) -> Report | None:
    starts, summaries = output.find(_START), output.find(_SUMMARY)
    results = list(output.sections(_RESULT, _END))
    if not (summaries or results or (starts and "No tests were found" in output.text)):
        return None
    first = starts[0][0] if starts else 0
    report = Report("ctest", "tests", first, quotes=range(first, summaries[-1][0] if summaries else len(output.lines)))
    # `-V` relays each test's lines behind its number.
    relayed: dict[str, list[str]] = {}
    for _, found in output.find(_RELAYED):
        relayed.setdefault(found[1], []).append(found[2])
    for at, found, body in results:
        if found[3].startswith("Passed"):
            report.passing.append(found[2])
        elif "Skipped" not in found[3] and "Disabled" not in found[3]:
            said = relayed.pop(found[1], body)
            message = next((line for line in said if _TELLING.search(line)), found[3].strip("*").partition("  ")[0])
            report.failures.append(finding(found[2], found[2], at, said, message))
    listed = [(at, found) for at, found in output.find(_LISTED) if summaries and at > summaries[0][0]]
    skipped = sum(found[3] == "Skipped" for _, found in listed)
    report.failures += [
        finding(found[2], found[2], at, [found[3]]) for at, found in listed if found[3] not in ("Skipped", "Disabled")
    ]
    report.complete = bool(summaries)
    if summaries or not results:
        report.failed = sum(int(found[1] or 0) for _, found in summaries)
        report.passed = max(0, sum(int(found[2]) for _, found in summaries) - report.failed - skipped)
    return report
