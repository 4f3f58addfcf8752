"""ESLint's stylish format."""

import re

from pair.readers.report import Output, Report, error_at

CLUES = (" problem (", " problems (")

_SUMMARY = re.compile(r"✖ \d++ problems? \(\d++ errors?, \d++ warnings?\)")
_FILE = re.compile(r"[^\s✖].*")
_ERROR = re.compile(r" ++(\d{1,9}):\d++ ++(?:error|✖) ++(.+)")


def read(output: Output) -> Report | None:
    summaries = output.find(_SUMMARY)
    errors = [
        error_at(at, file[0], found[1], found[2])
        for at, file, body in output.sections(_FILE)
        for found in filter(None, map(_ERROR.match, body))
    ]
    return Report("eslint", "build", summaries[0][0], errors=errors) if summaries else None
