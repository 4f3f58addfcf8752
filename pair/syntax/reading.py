"""Chooses the reader for a file, and answers the questions that are about one version of it."""

import hashlib
import re
from functools import lru_cache
from pathlib import PurePosixPath

from pair.syntax.languages import language_of
from pair.syntax.outline import Name, Outline

# A text past either limit is not outlined. That bounds the time and the memory that one file can take.
MAX_CHARS = 400_000
MAX_LINES = 15_000

_MARKDOWN = {".md", ".markdown", ".mdx"}
_PROSE = _MARKDOWN | {".rst", ".adoc", ".asciidoc", ".org", ".rdoc", ".vtt", ".srt"}
_PROSE_NAME = re.compile(r"readme|licen[cs]e|copying|notice|authors|contribut\w+|changes|changelog|history|news|todo")


def is_docs(path: str) -> bool:
    """Whether a file is prose. Most `.txt` files are not: think of `requirements.txt`, or a test's data."""
    file = PurePosixPath(path.lower())
    if file.suffix == ".txt" and {"doc", "docs"} & set(file.parts) and not re.search("requirements|cmake", file.name):
        return True
    return file.suffix in _PROSE or (file.suffix in ("", ".txt") and bool(_PROSE_NAME.fullmatch(file.stem)))


def is_unreadable(text: str) -> bool:
    """Whether a text is too long to outline, or is binary."""
    return len(text) > MAX_CHARS or text.count("\n") > MAX_LINES or "\0" in text


# The files that `compare` has read are searched for loose ends next. It empties this when it begins.
@lru_cache(maxsize=400)
def read(path: str, text: str) -> Outline:
    """Outline a readable text. Line endings and a byte order mark make no difference."""
    # The readers are imported here so that a parser is loaded only when a file needs it.
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    language = language_of(path)
    if language and not (language.crashes_on and re.search(language.crashes_on, text)):
        from pair.syntax.trees import read_tree

        return read_tree(text, language)
    from pair.syntax.sections import read_markdown, read_plain

    is_markdown = PurePosixPath(path.lower()).suffix in _MARKDOWN
    return read_markdown(text.replace("\r", " ")) if is_markdown else read_plain(text)


def definition_at(path: str, text: str, line: int) -> Name | None:
    """The innermost definition, key or heading around a line."""
    return None if is_unreadable(text) else read(path, text).name_at(line)


def definition_spans(path: str, text: str) -> list[tuple[int, int]]:
    """For each definition, key or heading, the line that has its name and its last line."""
    return [] if is_unreadable(text) else [(each.line, each.last_line) for each in read(path, text).definitions]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
