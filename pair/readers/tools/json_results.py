"""The JSON reporters of jest, vitest and mocha."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pair.readers.report import Output, Report, finding

CLUES = ('"numFailedTests"', '"fullTitle"')

_DOCUMENT = re.compile(r'^\{\s*+"(?:num\w++|stats)"', re.M)


def read(output: Output) -> Report | None:
    start = _DOCUMENT.search(output.text)
    # Jest prints its usual report beside the JSON.
    if not start or "\nTest Suites: " in output.text:
        return None
    report = Report("JSON", "tests", output.text.count("\n", 0, start.start()))
    try:
        for id_, name, fault in _results(json.JSONDecoder().raw_decode(output.text, start.start())[0]):
            if fault is None:
                report.passing.append(id_)
            else:
                report.failures.append(finding(id_, name, report.at, Output(fault).lines))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    report.passed, report.failed = len(report.passing), len(report.failures)
    return report


def _results(document: dict[str, Any]) -> Iterator[tuple[str, str, str | None]]:
    """The id and name of each test that ran, and what went wrong with it."""
    for test in (*document.get("passes", ()), *document.get("failures", ())):
        fault = str(test["err"].get("stack") or test["err"].get("message", "")) if test["err"] else None
        yield str(test["fullTitle"]), str(test["title"]), fault
    for file in document.get("testResults", ()):
        if file["status"] == "failed" and not file["assertionResults"]:
            yield str(file["name"]), str(file["name"]), str(file["message"])
        for test in file["assertionResults"]:
            if test["status"] in ("passed", "failed"):
                fault = "\n".join(test["failureMessages"]) if test["status"] == "failed" else None
                yield str(test["fullName"]), str(test["title"]), fault
