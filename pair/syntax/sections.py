"""Outlines a text that has no grammar: by its Markdown headings, or by the lines that git puts in hunk headers."""

import re

from markdown_it import MarkdownIt

from pair.syntax.outline import Definition, Name, Outline

_MAX_NAME_CHARS = 80
_LINK = re.compile(r"\[([^][]*)\]\([^()]*\)")
_COMMENT = re.compile(rb"(?m)(?:^|[ \t])(?:#|//|--|;|/\*|<!--|\(\*|%).*")


def read_markdown(text: str) -> Outline:
    """Each heading spans the lines up to the next one. The tokens are words, so rewrapping changes none."""
    outline = Outline(text)
    blocks = MarkdownIt().disable("inline").parse(_without_front_matter(text))
    headings = {
        block.map[0] + 1: " ".join(_LINK.sub(r"\1", blocks[index + 1].content).split())
        for index, block in enumerate(blocks)
        if block.type == "heading_open" and block.map
    }
    starts = [*headings, len(outline.lines) + 1]
    ends = {start: following - 1 for start, following in zip(headings, starts[1:], strict=True)}
    _fill(outline, {start: (headings[start], end) for start, end in ends.items()}, by_word=True)
    outline.comments = [found.span() for found in re.finditer(rb"<!--.*", outline.source)]
    return outline


def read_plain(text: str) -> Outline:
    """As for git, a section begins at a line that starts with a letter, `_` or `$`.

    Git lets it run on to the next such line, and so blames it for whatever follows. Here it has only the indented
    lines under it, and their closing bracket.
    """
    outline = Outline(text)
    sections: dict[int, tuple[str, int]] = {}
    header: tuple[int, str] | None = None
    for number, line in enumerate(outline.lines, 1):
        if not line.strip():
            continue
        if header and (line[0] in " \t{})" or line.rstrip() == "end"):
            sections[header[0]] = (header[1], number)
        elif line[0].isalpha() or line[0] in "_$":
            header = (number, " ".join(line.rstrip(" \t{:=(\\").split()))
        else:
            header = None
    _fill(outline, sections, by_word=False)
    outline.comments = [found.span() for found in _COMMENT.finditer(outline.source)]
    return outline


def _without_front_matter(text: str) -> str:
    """Blank out front matter, whose closing `---` would make a heading of it."""
    return re.sub(r"(?s)\A---\n.*?\n---\n", lambda found: "\n" * found[0].count("\n"), text)


def _fill(outline: Outline, sections: dict[int, tuple[str, int]], by_word: bool) -> None:
    """Add the tokens and the sections, each of which is a name and a last line under the number of its first."""
    current = None
    for number, line in enumerate(outline.lines, 1):
        name, last_line = sections.get(number, ("", 0))
        if 0 < len(name) <= _MAX_NAME_CHARS:
            current = Definition(Name("section", name), number, number, last_line)
            outline.open(current, outline.root)
        for token in line.split() if by_word else filter(None, [line.rstrip()]):
            outline.add_token(token, number)
        if current and number == current.last_line:
            outline.close(current)
    outline.close(outline.root)
