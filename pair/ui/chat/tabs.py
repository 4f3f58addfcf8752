"""The pane's tabs: which is shown, the view that the daemon last sent for it, and the item that is picked there."""

import asyncio
from collections.abc import Callable

from pair.ui.chat.looks import prose
from pair.ui.chat.page import Page
from pair.ui.chat.rows import TEXT_COLUMNS, Row, clip, code_rows, columns, hung, indented, key_hints, spread, wrap
from pair.wire import Item, ToDaemon, View

NAMES = ("chat", "now", "working", "memory")
# Some of a view changes by the clock alone, or by another process.
_ASK_AGAIN_SECONDS = 30
_MARKS = {"✗": "bad", "!": "bad", "✓": "good", "●": "good", "○": "open", "?": "open", "·": "dim", "◇": "dim"}


class Tabs:
    def __init__(self, tell: Callable[[ToDaemon], None]) -> None:
        self._tell = tell
        self._timer: asyncio.TimerHandle | None = None
        self._view: View | None = None
        self._reveal = False
        self._action = 0
        self.name = "chat"
        self.pick: Item | None = None
        # Messages that came to the chat while another tab was shown.
        self.unread = 0
        self.page = Page()

    @property
    def shows_view(self) -> bool:
        return self.name != "chat"

    @property
    def action(self) -> str | None:
        return self.pick["actions"][self._action] if self.pick and self.pick["actions"] else None

    def turn(self, steps: int) -> None:
        self.show(NAMES[(NAMES.index(self.name) + steps) % len(NAMES)])

    def show(self, name: str) -> None:
        if name != self.name:
            self.name, self._view, self.pick, self.page = name, None, None, Page()
            self.unread *= self.shows_view
            self.ask()

    def ask(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._tell({"type": "view", "name": self.name if self.shows_view else None})
        if self.shows_view:
            self._timer = asyncio.get_running_loop().call_later(_ASK_AGAIN_SECONDS, self.ask)

    def take(self, view: View) -> None:
        """The pick stays only on an item with the very same actions, so Enter never runs what the user did not see."""
        if view.get("name") != self.name:
            return
        self._view, old = view, self.pick
        alike = [item for item in self._items() if old and item["actions"] == old["actions"]]
        same = [item for item in alike if old and (item["text"], item["code"]) == (old["text"], old["code"])]
        # A task's text moves with its progress, and its number says that it is the same.
        numbered = [item for item in alike if item["actions"] and item["actions"][0].split()[-1].isdigit()]
        self.pick = next(iter(same or numbered), None)

    def move_pick(self, steps: int) -> None:
        items = self._items()
        at = next((index for index, item in enumerate(items) if item is self.pick), None)
        if items:
            self.pick = items[-(steps < 0) if at is None else max(0, min(at + steps, len(items) - 1))]
            self._action, self._reveal = 0, True

    def move_action(self, steps: int) -> None:
        if self.pick and self.pick["actions"]:
            self._action = (self._action + steps) % len(self.pick["actions"])

    def bar(self, width: int) -> Row:
        """The rule under the header, with the tabs on it."""
        row: Row = [("dim", "─")]
        for name in NAMES:
            title = name.capitalize()
            row += [("lead", f"[{title}]") if name == self.name else ("dim", f" {title} ")]
            row += [("open", f"{self.unread} ")] * bool(name == "chat" and self.unread)
        return clip(spread(row, [], width, ("dim", "─")), width)

    def hint(self) -> Row:
        keys = [("←→", "tabs"), ("↑↓", "pick"), ("Esc", "chat")]
        if self.pick:
            keys = [("Enter", "run")] * bool(self.action) + [("Tab", "other")] * bool(self.pick["actions"][1:])
            keys += [("o" if self.action else "Enter", "jump")] * bool(self.pick["place"])
            keys += [("Esc", "back")] * (len(keys) < 3)
        return key_hints(keys)

    def body(self, width: int, height: int) -> list[Row]:
        rows: list[Row] = []
        first = last = 0
        inner = min(width - 3, TEXT_COLUMNS)
        for section in self._view["sections"] if self._view else []:
            rows += [[], *indented(wrap([("strong", section["title"])], inner))]
            for item in section["items"]:
                is_picked = item is self.pick
                gutter: Row = [("accent", "▌ ") if is_picked else ("", "  ")]
                drawn = hung(gutter, _item_rows(item, inner, self._action if is_picked else None), gutter)
                first, last = (len(rows), len(rows) + len(drawn)) if is_picked else (first, last)
                rows += drawn
        if self._view and not rows:
            rows = [[], *indented(wrap([("dim", self._view.get("empty") or "")], inner))]
        if self._reveal and self.pick:
            self.page.reveal(first - 2, last, height)
        self._reveal = False
        return self.page.window(rows, height)

    def _items(self) -> list[Item]:
        return [item for section in (self._view["sections"] if self._view else []) for item in section["items"]]


def _item_rows(item: Item, width: int, action: int | None) -> list[Row]:
    """The actions show on the picked item only, where `action` is the one that Enter runs."""
    mark = f"{item['mark']} "
    width -= columns(mark)
    rows = wrap(prose(item["text"]), width)
    for line in item["code"]:
        rows += code_rows([("code", line)], width)
    rows += wrap([("dim", "\n".join(item["evidence"]))], width, 2) if item["evidence"] else []
    for index, command in enumerate(item["actions"] if action is not None else []):
        style, pointer = ("lead", "› ") if index == action else ("accent", "  ")
        rows += hung([(style, pointer)], wrap([(style, f"/{command}")], width - 2))
    return hung([(_MARKS.get(item["mark"], "lead"), mark)], rows)
