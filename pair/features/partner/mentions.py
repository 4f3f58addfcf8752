"""The files that a question names as `@path`."""

import os
import re

from pair.errors import PairError
from pair.tools.paths import inside
from pair.tools.reading import listing
from pair.workspace.files import Files

_MENTION = re.compile(r"""(?<![^\s(`])@(?:"([^"\n]+)"|(\S+))""")
# What may follow a path in a sentence: a line number, an apostrophe, punctuation.
_AFTER_PATH = re.compile(r"(?::[\d-]+|['’]s)?[.,;:!?)`。，？]*$")
_MOST = 10


def mentioned(question: str) -> list[str]:
    found = (quoted or _AFTER_PATH.sub("", bare) for quoted, bare in _MENTION.findall(question))
    return [path for path in dict.fromkeys(found) if path][:_MOST]


def contents(files: Files, path: str) -> str:
    """The file with its lines numbered, a folder's names, or why neither is given. Nothing for a word like `@cache`."""
    try:
        name = inside(files, path)
        if os.path.isdir(files.root / name):  # noqa: PTH112
            return listing(files, name)
    except PairError as error:
        return f"Not shown: {error}"
    lines = files.lines(name)
    if lines is None:
        return f"Not shown: {path} is missing, too large or not text." if re.search(r"[./]", path) else ""
    return "\n".join([name, *(f"{number:5} {line}" for number, line in enumerate(lines, 1))])
