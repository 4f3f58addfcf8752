"""A text as Pair sees it: a run of tokens without layout, and the named definitions that span them."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Literal

# A "class" is any type. A "module" only holds other definitions, as a Rust `impl` does, and a "suite" holds tests.
# A "section" is a Markdown heading, or the line that git would put in a hunk's header.
Kind = Literal["function", "class", "module", "constant", "key", "test", "suite", "section", "imports", "file"]


@dataclass(frozen=True)
class Name:
    """What a definition is called. `within` has the names around it, outermost first."""

    kind: Kind
    name: str
    within: tuple[str, ...] = ()

    @property
    def parts(self) -> tuple[str, ...]:
        return (*self.within, self.name)

    @property
    def label(self) -> str:
        """The name to show: `Socket.close`, `server.http.port`, or a test's or a heading's own words."""
        if self.kind == "key":
            return ".".join(self.parts)
        if self.kind in ("function", "constant"):
            return ".".join(self.parts[-2:])
        return self.name


@dataclass(eq=False)
class Definition:
    """A named part of a text. It spans the outline's tokens from `start` up to `end`."""

    name: Name
    line: int  # The one with its name. Decorators come before it.
    first_line: int
    last_line: int
    start: int = 0
    end: int = 0
    value: str | None = None
    body: tuple[int, int] | None = None  # Offsets in the outline's source.
    parent: "Definition | None" = None
    children: list["Definition"] = field(default_factory=list)

    def own_positions(self) -> list[int]:
        """The positions of the tokens that are in this definition and in none of its children."""
        positions: list[int] = []
        start = self.start
        for child in self.children:
            positions.extend(range(start, child.start))
            start = child.end
        positions.extend(range(start, self.end))
        return positions


class Outline:
    """One version of one file. A reader fills it from top to bottom."""

    def __init__(self, text: str) -> None:
        self.source = text.encode(errors="replace")
        self.lines = text.split("\n")
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.source.split(b"\n")[:-1])]
        self.tokens: list[str] = []
        self.token_lines: list[int] = []
        self.root = Definition(Name("file", ""), 1, 1, len(self.lines))
        self.definitions: list[Definition] = []
        self.comments: list[tuple[int, int]] = []  # Offsets in the source, as are the next two.
        self.docstrings: list[tuple[int, int]] = []
        self.strings: list[tuple[int, int]] = []
        self.error_line: int | None = None  # Where the grammar first failed, which it may do on valid code.
        self.is_unbalanced = False  # A bracket or an `end` is missing, or is one too many.

    def add_token(self, token: str, line: int) -> None:
        self.tokens.append(token)
        self.token_lines.append(line)

    def open(self, definition: Definition, parent: Definition) -> None:
        """Begin a definition at the next token."""
        definition.start = len(self.tokens)
        definition.parent = parent
        parent.children.append(definition)
        if definition.name.kind != "imports":
            self.definitions.append(definition)

    def close(self, definition: Definition) -> None:
        definition.end = len(self.tokens)

    def name_at(self, line: int) -> Name | None:
        """The innermost definition around a line."""
        return self._names_by_line.get(line)

    @cached_property
    def _names_by_line(self) -> dict[int, Name]:
        return {line: each.name for each in self.definitions for line in range(each.first_line, each.last_line + 1)}

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def text_of(self, definition: Definition) -> list[str]:
        return self.lines[definition.first_line - 1 : definition.last_line]

    def blanked(self, spans: list[tuple[int, int]]) -> bytes:
        """The source with spaces in place of some spans. Offsets and lines stay as they were."""
        spaces = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
        source = bytearray(self.source)
        for start, end in spans:
            source[start:end] = source[start:end].translate(spaces)
        return bytes(source)
