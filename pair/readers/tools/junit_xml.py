"""JUnit XML, printed by any runner."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from pair.readers.frames import Frame
from pair.readers.report import LINE_CHARS, Finding, Output, Report, finding

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

CLUES = ("<testsuite",)

# Reading starts at the element, so no document type, and no entity of its own, is ever taken in.
_DOCUMENT = re.compile(r"^(?:<\?xml[^<>\n]*+>)?(<testsuites?[ >/])", re.M)
_PYTEST_FRAME = re.compile(r"\S+\.py:\d++:")


def read(output: Output) -> Report | None:
    start = _DOCUMENT.search(output.text)
    if not start:
        return None
    at = output.text.count("\n", 0, start.start())
    end = output.text.rfind("</testsuite")
    quoted = range(at, output.text.count("\n", 0, end) + 1 if end > 0 else len(output.lines))
    report = Report("JUnit XML", "tests", at, complete=end > 0, quotes=quoted)
    for case in _cases(output.text[start.start(1) :]):
        name = case.get("name", "")[:LINE_CHARS]
        id_ = ".".join(filter(None, (case.get("classname", "")[:LINE_CHARS], name)))
        if case.find("skipped[@type='todo']") is not None:
            continue
        if faults := [child for child in case if child.tag in ("failure", "error")]:
            report.failures.append(_failure(id_, name, at, case, faults[0]))
        elif case.find("skipped") is None:
            report.passing.append(id_)
    report.passed, report.failed = len(report.passing), len(report.failures)
    return report


def _cases(document: str) -> Iterator["Element"]:
    """The test cases, as far as the document goes before it ends or breaks off."""
    # Every reader is loaded at the first run, and few users ever need this one.
    from xml.etree.ElementTree import Element, ParseError, XMLPullParser

    parser: XMLPullParser[Element] = XMLPullParser(["end"])
    try:
        parser.feed(document)
        for _, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
            if element.tag == "testcase":
                yield element
    except ParseError:
        return


def _failure(id_: str, name: str, at: int, case: "Element", fault: "Element") -> Finding:
    body = Output(fault.text or "").lines
    # pytest alone prints the innermost frame last.
    outermost_first = [line for line in body if _PYTEST_FRAME.match(line)]
    failure = finding(id_, name, at, outermost_first[::-1] or body, fault.get("message", "").partition("\n")[0])
    if not failure.frames and re.fullmatch(r"[0-9]{1,9}", line := case.get("line", "")):
        failure.frames = [Frame(case.get("file", ""), int(line))]
    return failure
