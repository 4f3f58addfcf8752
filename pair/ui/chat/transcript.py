"""The transcript: what was said, which part of it is on screen, and which message is picked."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pair.ui.chat.looks import Part, parts_of
from pair.ui.chat.rows import Row, spread
from pair.wire import CardRow, Said, Verdict

MOST_MESSAGES = 500
MOST_CHARS = 500_000
_PAUSE = timedelta(minutes=15)
_MARGINS = 3


@dataclass(eq=False)
class Entry:
    message: Said
    time: str = ""
    verdict: Verdict | None = None
    streaming: bool = False
    _drawn: tuple[object, list[Part]] = field(default=(None, []), repr=False)

    def parts(self, width: int, picked: bool) -> list[Part]:
        basis = (self.message, width, self.verdict, picked)
        if self._drawn[0] != basis:
            self._drawn = basis, parts_of(*basis)
        return self._drawn[1]


@dataclass(frozen=True)
class Pick:
    """A message, or one line of a list."""

    entry: Entry
    line: int | None = None

    @property
    def subject(self) -> tuple[str, CardRow]:
        """Its text, and what it leads to."""
        message = self.entry.message
        if self.line is None:
            return message["text"], {"place": message.get("place"), "remark": message.get("remark")}
        return message["text"].split("\n")[self.line], (message["rows"] or [])[self.line] or {}


_PickRows = list[tuple[Pick | None, Row]]
_Position = tuple[int, int]
"""An entry's index, and a row of that entry."""


class Transcript:
    def __init__(self) -> None:
        self._entries: list[Entry] = []
        self._last_at: datetime | None = None
        # While scrolled back: the top row, counted from its entry's first, so that new messages move nothing.
        self._anchor: tuple[Entry, int] | None = None
        self._scroll_by = 0
        self._reveal = False
        self._on_screen: list[Pick | None] = []
        self.pick: Pick | None = None
        self.messages_below = 0

    def add(self, message: Said) -> None:
        """Add a message, or put it in place of the stream that it completes."""
        entry = self._stream(message.get("stream")) or self._append()
        entry.message, entry.streaming = message, False
        if message.get("at"):
            at = datetime.fromisoformat(message["at"]).astimezone()
            if self._last_at is None or at - self._last_at >= _PAUSE:
                today = at.date() == datetime.now().astimezone().date()
                entry.time = at.strftime("%H:%M" if today else "%m-%d %H:%M")
            self._last_at = at
        self._trim()

    def extend(self, stream: int, text: str) -> None:
        entry = self._stream(stream) or self._append()
        entry.message = {"kind": "answer", "stream": stream, "text": entry.message.get("text", "") + text}
        entry.streaming = True

    def cut_off(self) -> None:
        """Mark the answers on their way as unfinished. The next daemon may use their streams' names again."""
        for entry in self._entries:
            if entry.streaming:
                entry.message, entry.streaming = {**entry.message, "actions": "cut off"}, False

    def judge(self, verdict: Verdict) -> None:
        for entry in self._entries:
            if entry.message.get("remark") == verdict["remark"]:
                entry.verdict = verdict

    def scroll(self, rows: int) -> None:
        self._scroll_by += rows

    def follow(self) -> None:
        """Drop the pick, and go back to the newest message."""
        self._anchor, self._scroll_by, self.pick = None, 0, None

    def move_pick(self, steps: int) -> None:
        """Pick an older (negative) or newer message. The first pick is the last on screen."""
        picks = [pick for entry in self._entries for pick in _picks_of(entry)]
        if self.pick in picks:
            self.pick = picks[max(0, min(picks.index(self.pick) + steps, len(picks) - 1))]
        elif picks:
            seen = [pick for pick in self._on_screen if pick in picks] if self._anchor else []
            self.pick = (seen or picks)[-1]
        self._reveal = True

    def pick_at(self, row: int) -> None:
        """Pick what is on that row of the screen. Doing so again drops the pick."""
        found = self._on_screen[row] if 0 <= row < len(self._on_screen) else None
        self.pick = found if found and found != self.pick and found in _picks_of(found.entry) else None

    def view(self, width: int, height: int, pending: list[str]) -> list[Row]:
        """The `height` rows on screen, with the `pending` lines after the last message."""
        entries = self._entries + [Entry({"speaker": "you", "text": text, "pending": True}) for text in pending]
        if not entries:
            return [[]] * height
        # Only the entries that are walked over get drawn, so a long transcript costs no more than a short one.
        rows_of = functools.cache(lambda index: self._rows_of(entries[index], width - _MARGINS))
        index, skipped = self._settle_top(entries, rows_of, height)
        shown = rows_of(index)[skipped:]
        while len(shown) < height and index + 1 < len(entries):
            index += 1
            shown += rows_of(index)
        self.messages_below = len(entries) - 1 - index + (len(shown) > height)
        shown = (shown + [(None, [])] * height)[:height]
        self._on_screen = [pick for pick, _ in shown]
        return [[("accent", "▌ ") if pick and pick == self.pick else ("", "  "), *row] for pick, row in shown]

    def _settle_top(self, entries: list[Entry], rows_of: Callable[[int], _PickRows], height: int) -> _Position:
        """Where the screen starts, after the scrolling and picking since the last view."""
        last = len(entries) - 1

        def position(index: int, row: int) -> _Position:
            while row < 0 and index > 0:
                index -= 1
                row += len(rows_of(index))
            while index < last and row >= len(rows_of(index)):
                row -= len(rows_of(index))
                index += 1
            return index, max(row, 0)

        bottom = index, row = position(last, len(rows_of(last)) + 1 - height)
        if self._anchor:
            entry, row = self._anchor
            index, row = (entries.index(entry), row) if entry in entries else (0, 0)
        top = position(index, row + self._scroll_by)
        if self._reveal and self.pick:
            index = entries.index(self.pick.entry)
            picked = [row for row, (pick, _) in enumerate(rows_of(index)) if pick == self.pick] or [0]
            top = min(max(top, position(index, picked[-1] + 2 - height)), position(index, picked[0] - 1))
        self._scroll_by, self._reveal = 0, False
        self._anchor = (entries[top[0]], top[1]) if top < bottom and top[0] < len(self._entries) else None
        return min(top, bottom)

    def _rows_of(self, entry: Entry, width: int) -> _PickRows:
        whole = Pick(entry)
        lines = {pick.line: pick for pick in _picks_of(entry)}
        rows: _PickRows = [(None, spread([], [("dim", entry.time)], width) if entry.time else [])]
        for part in entry.parts(width, self.pick == whole):
            pick = lines.get(part.line, whole)
            rows += [(pick, row) for row in part.rows]
        return rows

    def _stream(self, stream: object) -> Entry | None:
        """The answer on its way. It goes on below what its tools have said since its last piece."""
        entry = next((entry for entry in self._entries if entry.streaming and entry.message["stream"] == stream), None)
        if entry and any(
            later.message.get("during") == stream for later in self._entries[self._entries.index(entry) :]
        ):
            self._entries.remove(entry)
            self._entries.append(entry)
        return entry

    def _append(self) -> Entry:
        self._entries.append(Entry({}))
        return self._entries[-1]

    def _trim(self) -> None:
        chars = sum(len(entry.message.get("text") or "") for entry in self._entries)
        while len(self._entries) > MOST_MESSAGES or (chars > MOST_CHARS and len(self._entries) > 1):
            oldest = self._entries.pop(0)
            chars -= len(oldest.message.get("text") or "")
            if self.pick and self.pick.entry is oldest:
                self.pick = None


def _picks_of(entry: Entry) -> list[Pick]:
    return [Pick(entry, line) for line, row in enumerate(entry.message.get("rows") or []) if row] or [Pick(entry)]
