"""Python's doctest, run by itself."""

import re

from pair.readers.frames import Frame
from pair.readers.report import Finding, Output, Report, first_words

CLUES = ("Failed example:", "Test passed.")

_HEADING = re.compile(r'File "([^"]++)", line (\d{1,9}), in (\S++)$')
_END = re.compile(r"\*{70}")
_COUNTS = re.compile(r"(\d{1,9}) passed(?: and \d++ failed)?\.$")


def read(output: Output) -> Report | None:
    failures = [
        Finding(found[3], found[3], first_words(body), [Frame(found[1], int(found[2]))], at)
        for at, found, body in output.sections(_HEADING, _END)
        if body[:1] == ["Failed example:"]
    ]
    counts = output.find(_COUNTS)
    # Under unittest, the same text is the message of one of its failures.
    if not (failures or counts) or "Failed doctest test for" in output.text:
        return None
    passed = sum(int(found[1]) for _, found in counts) if counts else None
    return Report("doctest", "tests", failures[0].at if failures else counts[0][0], passed, len(failures), failures)
