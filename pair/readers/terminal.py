"""Output as a terminal of endless width and height would show it: no colours, and only the last of each redraw.

A full emulator needs the window's size, which is unknown here, and takes seconds over a full clip.
"""

import re

from pair.privacy.plain import plain

_REDRAWN_COLUMNS = 4096
_ADDRESSED_CELLS = 500

_INVISIBLE = re.compile(
    r"\x1b(?:\[[0-9;:]*+m"  # colours
    r"|[\]P_^][^\x07\x1b\n]*+(?:\x07|\x1b\\)?"  # links, titles and prompt marks
    r"|[()*+#%][ -~]|[=>\\])"
)
_MOVE = re.compile(r"\x1b\[([0-?]*+)[ -/]*+([@-~])|\x1b([78cM])|(\r++|\x08++)")


def uncoloured(output: str) -> str:
    """The output without the escape sequences that move nothing."""
    return _INVISIBLE.sub("", output).replace("\r\n", "\n")


def render(output: str) -> str:
    text = uncoloured(output)
    screen, done = _Screen(), 0
    for move in _MOVE.finditer(text):
        if move.start() > done:
            screen.write(text[done : move.start()])
        done = move.end()
        if move[4]:
            screen.column = 0 if move[4][0] == "\r" else max(0, screen.column - len(move[4]))
        else:
            screen.obey(move[2] or move[3], move[1] or "")
    screen.write(text[done:])
    return plain("\n".join(row.rstrip() for row in screen.rows)).rstrip("\n")


class _Screen:
    def __init__(self) -> None:
        self.rows = [""]
        self.row = self.column = 0
        self._saved = (0, 0)
        self._behind: list[str] | None = None

    def write(self, text: str) -> None:
        for index, piece in enumerate(text.split("\n")):
            if index:
                self.row, self.column = self.row + 1, 0
                if self.row == len(self.rows):
                    self.rows.append("")
            old = self.rows[self.row]
            if not old and not self.column:
                self.rows[self.row] = piece
            elif piece and self.column < _REDRAWN_COLUMNS:
                after = old[self.column + len(piece) : _REDRAWN_COLUMNS]
                self.rows[self.row] = old[: self.column].ljust(self.column) + piece + after
            self.column += len(piece)

    def obey(self, code: str, parameters: str) -> None:
        first, _, second = parameters.partition(";")
        count = _number(first)
        steps = count or 1
        match code:
            case "K":
                self._erase_in_row(count)
            case "A" | "M":
                self._go(self.row - steps, self.column)
            case "B":
                self._go(self.row + steps, self.column)
            case "C":
                self.column += steps
            case "D":
                self.column = max(0, self.column - steps)
            case "E" | "F":
                self._go(self.row + (steps if code == "E" else -steps), 0)
            case "G":
                self.column = steps - 1
            case "H" | "f":
                self._go(steps - 1, max(0, _number(second) - 1))
            case "J" if count == 0:
                self._erase_in_row(0)
                del self.rows[self.row + 1 :]
            case "J" | "c" if code == "J" or not parameters:
                self.rows, self.row, self.column = [""], 0, 0
            case "s" | "7":
                self._saved = (self.row, self.column)
            case "u" | "8" if not parameters:
                self._go(*self._saved)
            case "h" if first == "?1049" and self._behind is None:
                self._behind, self.rows, self.row, self.column = self.rows, [""], 0, 0
            case "l" if first == "?1049" and self._behind is not None:
                self.rows, self._behind = self._behind, None
                self._go(len(self.rows), 0)

    def _go(self, row: int, column: int) -> None:
        self.row, self.column = max(0, min(row, len(self.rows) - 1)), column

    def _erase_in_row(self, mode: int) -> None:
        old = self.rows[self.row]
        if mode == 0:
            self.rows[self.row] = old[: self.column]
        elif mode == 1:
            column = min(self.column + 1, _REDRAWN_COLUMNS)
            self.rows[self.row] = " " * column + old[column:_REDRAWN_COLUMNS]
        else:
            self.rows[self.row] = ""


def _number(text: str) -> int:
    return min(int(text[:6]), _ADDRESSED_CELLS) if text.isdigit() else 0
