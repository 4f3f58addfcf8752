"""The chat pane: it takes the daemon's messages and the user's keys, and lays out header, transcript and composer."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import urwid

from pair import limits
from pair.chat_text import TOO_LONG
from pair.privacy.plain import plain
from pair.ui.chat.activity import Activity
from pair.ui.chat.composer import Composer
from pair.ui.chat.header import header_rows
from pair.ui.chat.keys import key_rows
from pair.ui.chat.link import Link
from pair.ui.chat.page import Page
from pair.ui.chat.paste import Paste
from pair.ui.chat.picked import Picked
from pair.ui.chat.rows import Row, canvas_of, clip, hung, spread, wrap
from pair.ui.chat.tabs import Tabs
from pair.ui.chat.transcript import MOST_MESSAGES, Transcript
from pair.wire import FromDaemon, Project, Said, Status

SPIN_SECONDS = 0.125
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_BUSY = {"answering": "answering · Esc stops", "asking": "waiting for /yes or /no", "debriefing": "writing the debrief"}
_PICK_STEPS = {"up": -1, "k": -1, "shift tab": -1, "down": 1, "j": 1, "g": -MOST_MESSAGES, "G": MOST_MESSAGES}
_WHEEL_ROWS = {4: -3, 5: 3}
_MORE = " …"
_NOTICE_CHARS = 100
_SMALLEST = (12, 4)
_ROWS_FOR_HEADER = 10


class Pane(urwid.Widget):
    _sizing = frozenset([urwid.Sizing.BOX])
    _selectable = True
    no_cache: ClassVar[list[str]] = ["render"]

    def __init__(self, link: Link, copy: Callable[[str], None], leave: Callable[[], None]) -> None:
        super().__init__()
        self._link = link
        self._copy = copy
        self._leave = leave
        self._activity = Activity(link.tell)
        self._transcript = Transcript()
        self._composer = Composer()
        self._tabs = Tabs(link.tell)
        # An action was run from a view, and its reply has yet to come.
        self._awaits_reply = False
        # A new connection watches no view, and takes requests once its `hello` is acknowledged.
        self._must_ask = False
        self._project: Project = {"name": "Pair", "root": ""}
        self._status: Status = {}
        self._lost: str | None = None
        self._notice = ""
        self._paste: Paste | None = None
        # Set while the page of keys is shown.
        self._keys: Page | None = None
        self._body_top, self._body_rows = 0, 1

    @property
    def busy(self) -> bool:
        """Whether the spinner turns. Nothing else on the screen changes by itself."""
        return bool(self._status.get("busy")) and not self._lost

    @property
    def _page(self) -> Page | None:
        """What is shown in the transcript's place."""
        return self._keys or (self._tabs.page if self._tabs.shows_view else None)

    def receive(self, message: FromDaemon) -> None:
        message = _harmless(message)
        match message["type"]:
            case "welcome":
                self._project, self._composer.commands = message["project"], message["commands"]
                self._composer.root = Path(self._project["root"])
                self._composer.private = tuple(self._project.get("private", ()))
                self._lost, self._must_ask = None, True
            case "view":
                self._tabs.take(message)
            case "ack" if self._must_ask:
                self._must_ask = False
                if self._tabs.shows_view:
                    self._tabs.ask()
            case "lost":
                self._lost = message["text"]
                self._transcript.cut_off()
            case "status":
                self._status = message
            case "message":
                self._transcript.add(message)
                if message.get("speaker") == "you" and not message.get("own"):
                    self._composer.remember(message["text"])
                elif message.get("speaker") != "you" and self._tabs.shows_view:
                    self._note_behind_view(message)
            case "delta":
                self._transcript.extend(message["stream"], message["text"])
            case "verdict":
                self._transcript.judge(message)
            case "compose":
                self._tabs.pick, self._awaits_reply = None, False
                self._composer.replace(message["text"])
            case "error":
                self._tabs.show("chat")
                self._transcript.add({"kind": "error", "text": message["text"]})
                if (line := message.get("line")) and not self._composer.text:
                    self._composer.replace(line)

    def _note_behind_view(self, message: Said) -> None:
        """A short reply to an action shows under the view, and a long one in the chat. The rest is only counted."""
        text, is_reply = message["text"], self._awaits_reply and message.get("kind") != "remark"
        self._awaits_reply &= not is_reply
        if is_reply and (len(text) > _NOTICE_CHARS or "\n" in text):
            self._tabs.show("chat")
        elif is_reply:
            self._notice = text
        else:
            self._tabs.unread += 1

    def keypress(self, size: tuple[()] | tuple[int] | tuple[int, int], key: str) -> None:
        if self._paste:
            if (text := self._paste.take(key)) is not None:
                self._end_paste(text)
            return
        if key == "begin paste":
            self._paste = Paste()
            return
        self._notice = ""
        if key in ("page up", "page down"):
            self._scroll(max(self._body_rows - 2, 1) * (-1 if key == "page up" else 1))
        elif key == "ctrl r":
            self._keys = None
            self._tabs.show("chat")
            self._transcript.follow()
            # It is not kept for a later daemon: the microphone must go on now or not at all.
            self._link.tell({"type": "command", "text": "listen"})
        elif key == "esc" and self._status.get("listening") == "question":
            self._link.tell({"type": "stop"})
        elif self._keys:
            self._keys = None
            if len(key) == 1 and key != "q":
                self._composer.press(key)
        elif not self._press_on_tabs(key) and not self._press_on_pick(key):
            self._press_on_draft(key)

    def mouse_event(
        self, size: tuple[()] | tuple[int] | tuple[int, int], event: str, button: int, col: int, row: int, focus: bool
    ) -> bool:
        if event.endswith("press") and button in _WHEEL_ROWS:
            self._scroll(_WHEEL_ROWS[button])
        # Only while picking: a click that meant to focus the pane must not turn the next letters into commands.
        elif event == "mouse press" and button == 1 and self._transcript.pick:
            self._transcript.pick_at(row - self._body_top)
        return True

    def _scroll(self, rows: int) -> None:
        self._activity.note("scroll")
        (self._page or self._transcript).scroll(rows)

    def _end_paste(self, text: str) -> None:
        self._paste = self._keys = self._transcript.pick = self._tabs.pick = None
        self._activity.note("key")
        if len(self._composer.text) + len(text) > limits.CHAT_LINE_CHARS:
            self._notice = f"Not pasted: a chat line holds at most {limits.CHAT_LINE_CHARS:,} characters."
        else:
            self._composer.insert(text)

    def _press_on_tabs(self, key: str) -> bool:
        """False when the key is not for the tabs. With a draft, none is."""
        tabs = self._tabs
        if self._composer.text or not (tabs.shows_view or key in ("left", "right")):
            return False
        if key in ("left", "right"):
            self._transcript.pick = None
            tabs.turn(-1 if key == "left" else 1)
        elif key in ("tab", "shift tab") and tabs.pick:
            tabs.move_action(1 if key == "tab" else -1)
        elif key in ("up", "down", "tab", "shift tab") or (tabs.pick and key in _PICK_STEPS):
            tabs.move_pick(_PICK_STEPS.get(key, 1))
        elif key == "enter" and tabs.action:
            self._act(tabs.action)
        elif key in ("enter", "o") and tabs.pick and tabs.pick["place"]:
            picked = Picked(tabs.pick["text"], {"place": tabs.pick["place"]}, self._project["root"])
            self._notice = picked.press("enter", self._link.request, self._copy)
        elif key == "esc" and not tabs.pick:
            tabs.show("chat")
        else:
            tabs.pick = None
            return key in ("esc", "enter")
        return True

    def _act(self, action: str) -> None:
        """As the user's own line. One that needs more words goes to the draft."""
        self._tabs.pick = None
        self._transcript.follow()
        if action.endswith(_MORE):
            self._composer.replace(f"/{action[:-1]}")
        elif self._lost:
            self._notice = "Not run: Pair is reconnecting, and this may be out of date."
        else:
            self._awaits_reply = self._tabs.shows_view
            self._link.request({"type": "line", "text": f"/{action}"})

    def _picked(self) -> Picked | None:
        pick = self._transcript.pick
        return Picked(*pick.subject, self._project["root"]) if pick else None

    def _press_on_pick(self, key: str) -> bool:
        """False when the key is for the draft, which then has the focus again."""
        if not (picked := self._picked()):
            return False
        if key in _PICK_STEPS:
            self._transcript.move_pick(_PICK_STEPS[key])
        elif key == "a" and picked.action:
            self._act(picked.action)
        elif key in Picked.KEYS:
            self._notice = picked.press(key, self._link.request, self._copy)
        else:
            self._transcript.follow()
            return key in ("esc", "tab", "q", "ctrl c")
        return True

    def _press_on_draft(self, key: str) -> None:
        empty = not self._composer.text
        match key:
            case "ctrl c" | "ctrl d" if empty:
                self._leave()
            case "ctrl c":
                self._composer.replace()
            case "?" if empty:
                self._keys = Page()
            case "shift tab" if self._tabs.shows_view:
                self._composer.press(key)
            case "tab" | "shift tab" if empty or (key == "shift tab" and not self._composer.hint()):
                self._transcript.move_pick(-1)
            case "esc":
                self._tabs.show("chat")
                self._link.tell({"type": "stop"})
                self._transcript.follow()
            case "enter":
                self._send()
            case "meta enter" | "shift enter":
                self._composer.insert("\n")
            case _:
                self._composer.press(key)
                self._activity.note("key")

    def _send(self) -> None:
        text = self._composer.text.rstrip()
        self._transcript.follow()
        if len(text) > limits.CHAT_LINE_CHARS:
            self._notice = TOO_LONG
        elif text:
            self._activity.forget()
            self._awaits_reply = text.startswith("/") and self._tabs.shows_view
            if not self._awaits_reply:
                self._tabs.show("chat")
            self._link.request({"type": "line", "text": text})
            self._composer.replace()

    def render(self, size: tuple[()] | tuple[int] | tuple[int, int], focus: bool = False) -> urwid.Canvas:
        assert len(size) == 2
        width, height = size
        if width < _SMALLEST[0] or height < _SMALLEST[1]:
            return urwid.SolidCanvas(" ", width, height)
        writing = self._transcript.pick is None and self._tabs.pick is None and self._keys is None
        roomy = height >= _ROWS_FOR_HEADER
        header = [*header_rows(self._project["name"], self._status, width), self._tabs.bar(width)] if roomy else []
        hint = hung([("", "    ")], self._hint(width - 5)[: 3 if roomy else 1])
        draft = self._composer.canvas(width - 5, height // 4, focus and writing)
        prompt = canvas_of([[("lead" if writing else "dim", "  › ")]], 4)
        self._body_top, self._body_rows = len(header), height - len(header) - 1 - draft.rows() - len(hint)
        body = self._body(width)
        stack = [
            canvas_of([*header, *body, self._rule(width)], width),
            urwid.CanvasJoin([(prompt, None, False, 4), (draft, None, True, width - 4)]),
            canvas_of(hint, width),
        ]
        return urwid.CanvasCombine([(canvas, None, False) for canvas in stack])

    def _body(self, width: int) -> list[Row]:
        if self._keys:
            return self._keys.window(key_rows(width), self._body_rows)
        if self._tabs.shows_view:
            return self._tabs.body(width, self._body_rows)
        return self._transcript.view(width, self._body_rows, self._link.pending)

    def _rule(self, width: int) -> Row:
        """The line over the composer, which says what Pair is doing and how much there is below the screen."""
        doing: Row = []
        if self._lost or not self._status:
            doing = [("open", " ○ reconnecting " if self._lost else " ○ connecting ")]
        elif self._status.get("microphone"):
            keys = "Ctrl-R asks · Esc drops" if self._status["listening"] == "question" else "Ctrl-R stops"
            doing = [("bad", " ● mic on "), ("dim", f"{keys} ")]
        elif busy := self._status.get("busy"):
            frame = _SPINNER[int(time.monotonic() / SPIN_SECONDS) % len(_SPINNER)]
            doing = [("accent", f" {frame} "), ("dim", f"{_BUSY.get(busy, busy)} ")]
        elif progress := self._status.get("progress"):
            doing = [("dim", f" {progress}… ")]
        below = self._page.rows_below if self._page else self._transcript.messages_below
        more: Row = [("accent", f" ↓ {below} more "), ("dim", "─")] if below > 0 else []
        return clip(spread([("dim", "─"), *doing], more, width, ("dim", "─")), width)

    def _hint(self, width: int) -> list[Row]:
        if self._notice:
            return wrap([("open", self._notice)], width)
        if self._keys:
            return wrap([("dim", "Esc closes · /help lists commands")], width)
        if picked := self._picked():
            return wrap(picked.hint(), width)
        if self._lost:
            return wrap([("dim", self._lost)], width)
        if self._tabs.shows_view and not self._composer.text:
            return [clip(self._tabs.hint(), width + 2)]
        # Always one row, so that the draft does not move under the user's eyes.
        hint = self._composer.hint() if self._composer.text else [("dim", "? keys · / commands · Tab picks")]
        return [clip(hint, width)]


def _harmless(value: Any) -> Any:
    """`value` with no control codes in its strings. Paths that go back to the daemon stay as they are."""
    if isinstance(value, dict):
        return {key: item if key in ("file", "root") else _harmless(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_harmless(item) for item in value]
    return plain(value) if isinstance(value, str) else value
