"""How each kind of message looks in the pane."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from pair.chat_text import ACTION_MARK
from pair.ui.chat.markdown import markdown_rows
from pair.ui.chat.places import underlined
from pair.ui.chat.rows import BAR, TEXT_COLUMNS, Row, Span, code_rows, columns, hung, indented, spread, wrap
from pair.wire import Role, Said, Verdict

_NOTE_COLUMNS = 76
_FOLDED_ROWS = 8
_MARK_STYLES = {"done": "good", "open": "open"}
_SECOND_COLUMN = re.compile(r" *(?:\S.*? {2,}(?=\S))?")
_QUOTED = re.compile(r"`([^`\n]+)`")


@dataclass(frozen=True)
class Part:
    """Rows of a message. `line` is set when they show one line of a list, which can be picked by itself."""

    rows: list[Row]
    line: int | None = None


def parts_of(message: Said, width: int, verdict: Verdict | None = None, unfolded: bool = False) -> list[Part]:
    """`message` drawn in `width` columns, with the latest `verdict` on it."""
    width = min(width, TEXT_COLUMNS)
    text, kind = message.get("text") or "", message.get("kind")
    if message.get("speaker") == "you":
        return [Part(_yours(text, width, bool(message.get("pending")), unfolded))]
    if kind in ("debrief", "note"):
        border = "accent" if kind == "debrief" else "dim"
        parts = [Part(_note(text, message.get("roles") or (), min(width, _NOTE_COLUMNS), border))]
    elif kind in ("card", "command") or message.get("rows"):
        parts = [Part(_card_line(line, width), index) for index, line in enumerate(text.split("\n"))]
    else:
        parts = [Part(_body(kind, text, width))]
    return [*parts, Part(indented(_under(message, verdict, width - 2)))]


def _yours(text: str, width: int, pending: bool, unfolded: bool) -> list[Row]:
    rows = wrap([("dim" if pending else "strong", text)], width - 2)
    if len(rows) > _FOLDED_ROWS + 1 and not unfolded:
        rows[_FOLDED_ROWS:] = [[("dim", f"… {len(rows) - _FOLDED_ROWS} more lines")]]
    if pending:
        rows.append([("dim", f"{ACTION_MARK}sending")])
    return hung([("dim" if pending else "lead", "› ")], rows)


def _body(kind: str | None, text: str, width: int) -> list[Row]:
    match kind:
        case "answer":
            return indented(markdown_rows(text, width - 2))
        case "diff":
            return _diff(text, width)
        case "goal":
            return hung([("accent", "◆ ")], wrap([("strong", text)], width - 2))
        case "remark":
            return hung([("remark", "● ")], wrap(prose(text), width - 2))
        case "error":
            return hung([("bad", "! ")], wrap([("bad", text)], width - 2))
        case _:
            return indented(wrap(prose(text), width - 2))


def _diff(text: str, width: int) -> list[Row]:
    heading, *lines = text.split("\n")
    rows = hung([("accent", "± ")], wrap(underlined(heading), width - 2))
    for line in lines:
        style = {"+": "good", "-": "bad"}.get(line[:1], "dim")
        rows += code_rows([(style, line)], width)
    return rows


def prose(text: str) -> Iterator[Span]:
    """Pair's own sentences are no Markdown, but they do put commands in backticks."""
    for index, piece in enumerate(_QUOTED.split(text)):
        yield from [("code", piece)] if index % 2 else underlined(piece)


def _card_line(line: str, width: int) -> list[Row]:
    """A preformatted line. What does not fit goes on under its second column, if that leaves room."""
    found = _SECOND_COLUMN.match(line[:width])
    hang = found.end() if found and 0 < found.end() < width // 3 else len(line) - len(line.lstrip(" ")) + 2
    return hung(BAR, wrap(underlined(line), width - 2, hang), BAR)


def _note(text: str, roles: Sequence[Role], width: int, border: str) -> list[Row]:
    """A debrief, or last time's note, in a box. A line with no role, as all that 0.1.0 stored, is shown as it is."""
    inner, lines = width - 4, text.split("\n")
    title: Row = []
    body: list[Row] = []
    for line, role in zip_longest(lines, roles[: len(lines)], fillvalue=""):
        if role == "heading" and columns(line) + 2 <= inner:
            title = [("strong", f" {line} ")]
        elif role == "heading":
            body += [*wrap([("strong", line)], inner), []]
        elif role in _MARK_STYLES:
            body += hung([(_MARK_STYLES[role], line[:2])], wrap(underlined(line[2:]), inner - 2))
        elif role == "first":
            body += [[], *hung([("lead", "→ ")], wrap(underlined(line, "strong"), inner - 2))]
        elif not role:
            body += wrap(underlined(line), inner)
        elif line:
            body += [[], *wrap([("dim", line)], inner)]
    if title:
        body = [[], *body, []]
    return [
        spread([(border, "╭─"), *title], [(border, "╮")], width, (border, "─")),
        *(spread([(border, "│ "), *row], [(border, " │")], width) for row in body),
        spread([(border, "╰")], [(border, "╯")], width, (border, "─")),
    ]


def _under(message: Said, verdict: Verdict | None, width: int) -> list[Row]:
    """The verdict's label, or else the action line: a remark can be rated even when it no longer waits."""
    if verdict and verdict["label"]:
        return wrap([("good" if verdict["state"] == "useful" else "dim", verdict["label"])], width)
    if actions := message.get("actions"):
        return wrap([("dim", ACTION_MARK + actions)], width, len(ACTION_MARK))
    return []
