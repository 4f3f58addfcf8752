"""Styled text, measured in terminal columns: wrapping it into rows, and drawing those."""

import itertools
import re
from collections.abc import Iterable, Iterator

import urwid

Span = tuple[str, str]
"""A style from the palette, or "" for none, and its text."""
Row = list[Span]

TEXT_COLUMNS = 100
"""The widest that text is set, however wide the pane."""
BAR: Row = [("dim", "│ ")]

_WORDS = re.compile(r" +|[^ ]+")


def columns(text: str) -> int:
    return urwid.calc_width(text, 0, len(text))


def width_of(row: Row) -> int:
    return sum(columns(text) for _, text in row)


def split_lines(spans: Iterable[Span]) -> list[Row]:
    """One row for each line of `spans`, with tabs as spaces."""
    rows: list[Row] = [[]]
    for style, text in spans:
        for index, piece in enumerate(text.split("\n")):
            if index:
                rows.append([])
            if "\t" in piece:
                offset = width_of(rows[-1]) % 4
                piece = (" " * offset + piece).expandtabs(4)[offset:]
            if piece:
                rows[-1].append((style, piece))
    return rows


def wrap(spans: Iterable[Span], width: int, hang: int = 0) -> list[Row]:
    """Break at newlines and spaces, and inside a word wider than a row. Continuations are indented by `hang`."""
    width = max(width, 2)
    hang = min(hang, width // 2, width - 2)
    return [row for line in split_lines(spans) for row in _wrap_line(line, width, hang)]


def _wrap_line(line: Row, width: int, hang: int) -> Iterator[Row]:
    if width_of(line) <= width:
        yield line
        return
    indent: Row = [("", " " * hang)] if hang else []
    row: Row = []
    gap: Row = []
    used = 0
    pieces = ((style, piece) for style, text in line for piece in _WORDS.findall(text))
    for is_gap, group in itertools.groupby(pieces, lambda span: span[1][0] == " "):
        word = list(group)
        if is_gap:
            gap = word
            continue
        needs = width_of(word)
        used += width_of(gap)
        if used >= width or (used + needs > width and hang + needs <= width):
            if row:
                yield row
            row, used = [*indent], hang
        else:
            row += gap
        for style, text in word:
            start = 0
            while True:
                # A bounded slice, or one very long word would take quadratic time.
                piece = text[start : start + width * 8]
                end, taken = urwid.calc_text_pos(piece, 0, len(piece), width - used)
                end = end or int(used == hang)
                row.append((style, piece[:end]))
                start, used = start + end, used + taken
                if start >= len(text):
                    break
                yield row
                row, used = [*indent], hang
    yield row


def hung(mark: Row, rows: Iterable[Row], under: Row | None = None) -> list[Row]:
    """`rows` with `mark` before the first, and `under`, or as much space, before the rest."""
    under = under or [("", " " * width_of(mark))]
    return [[*(under if index else mark), *row] for index, row in enumerate(rows)]


def indented(rows: Iterable[Row]) -> list[Row]:
    return hung([("", "  ")], rows)


def code_rows(line: Row, width: int) -> list[Row]:
    """A line of code behind a bar, which is broken where the line only goes on."""
    return hung(BAR, wrap(line, width - 2), [("dim", "┆ ")])


def key_hints(keys: Iterable[tuple[str, str]]) -> Row:
    """Keys with what they do. A no-break space keeps the two together when the row wraps."""
    return [span for key, does in keys for span in (("accent", key), ("dim", f"\xa0{does}  "))]


def clip(row: Row, width: int) -> Row:
    """`row`, ending in an ellipsis if it is wider than `width`."""
    if width_of(row) <= width:
        return row
    kept: Row = []
    for style, text in row if width > 0 else []:
        end, _ = urwid.calc_text_pos(text, 0, len(text), width - 1 - width_of(kept))
        if end < len(text):
            return [*kept, (style, text[:end] + "…")]
        kept.append((style, text))
    return kept


def spread(left: Row, right: Row, width: int, fill: Span = ("", " ")) -> Row:
    """A row with `left` and `right` at its ends. `left` gives way first."""
    right = clip(right, width)
    left = clip(left, width - width_of(right))
    return [*left, (fill[0], fill[1] * (width - width_of(left) - width_of(right))), *right]


def joined(parts: Iterable[Row]) -> Row:
    """The parts that are not empty, with a dot between them."""
    return [span for part in parts if part for span in (("dim", " · "), *part)][1:]


def canvas_of(rows: list[Row], width: int) -> urwid.Canvas:
    markup = [(style or None, text) for row in rows for style, text in (("", "\n"), *row) if text][1:]
    return urwid.Text([*markup] or "", wrap="clip").render((width,))
