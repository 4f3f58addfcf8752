"""The places that a message names, such as `src/ws.py:42`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from pair.place import PlaceJson
from pair.ui.chat.rows import Span

_PLACE = re.compile(r"(?<![\w./~@+:-])([\w./~@+-]+):([1-9][0-9]{0,8})\b")
_FILE_NAME = re.compile(r"\.[^\W\d]\w*$|/\w|file$")


def places_in(text: str, root: str) -> list[PlaceJson]:
    """Each `file:line` in `text` whose file exists, in order and once."""
    named = dict.fromkeys((os.path.normpath(Path(root, file)), int(line)) for file, line in _PLACE.findall(text))
    # os.path.isfile, as Path.is_file raises for a name that is too long or may not be read.
    return [{"file": file, "line": line} for file, line in named if os.path.isfile(file)]  # noqa: PTH113


def underlined(text: str, style: str = "") -> Iterator[Span]:
    """`text` in `style`, with what looks like a place marked as one."""
    start = 0
    for found in _PLACE.finditer(text):
        if _FILE_NAME.search(found[1]):
            yield style, text[start : found.start()]
            yield "place", found[0]
            start = found.end()
    yield style, text[start:]
