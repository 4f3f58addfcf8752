"""Making outside text safe to store and to show on a terminal."""

import re

_UNPRINTABLE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]?"  # colours and cursor movement
    # Titles, links and other strings. One that never ends takes the rest of its line and no more.
    r"|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]*+(?:\x07|\x9c|\x1b\\)?"
    r"|\x1b[ -/]*+[0-~]?"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]"
    r"|[\u202a-\u202e\u2066-\u2069]"  # these reorder the text around them
)


def plain(text: str) -> str:
    """`text` without escape sequences, lone surrogates, and control characters other than newline and tab."""
    return _UNPRINTABLE.sub("", text)
