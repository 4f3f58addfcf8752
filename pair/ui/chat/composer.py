"""The composer: a draft with readline keys, history and completion."""

from pathlib import Path

import urwid
from urwid_readline import ReadlineEdit

from pair.ui.chat.path_completion import path_completions
from pair.ui.chat.rows import Row, joined
from pair.wire import Command

_MOST_HISTORY = 200
_LONG_DRAFT_CHARS = 10_000


class Composer:
    def __init__(self) -> None:
        self._edit = ReadlineEdit(multiline=True)
        self._edit.enable_autocomplete(self._completion)
        self._edit.set_completer_delims("")
        self._edit.keymap.update({"ctrl left": self._edit.backward_word, "ctrl right": self._edit.forward_word})
        # The library's own raises on an empty draft.
        self._edit.keymap["ctrl t"] = self._transpose
        self._history: list[str] = []
        # While browsing: the history and then the draft, with the edits made to each, as in a shell.
        self._browsed: list[str] = []
        self._position = 0
        self._width = 80
        self._top = 0
        self.commands: list[Command] = []
        self.root: Path | None = None
        self.private: tuple[str, ...] = ()
        self._is_settled = False

    @property
    def text(self) -> str:
        text: str = self._edit.edit_text
        return text

    def insert(self, text: str) -> None:
        self._edit.insert_text(text)

    def replace(self, text: str = "") -> None:
        """Start a new draft. The old one goes to the history, so Up brings it back."""
        if self._browsed and self._position < len(self._browsed) - 1:
            self.remember(self._browsed[-1])
        self.remember(self.text)
        self._browsed = []
        self._show(text)

    def remember(self, line: str) -> None:
        if line.strip() and self._history[-1:] != [line]:
            self._history = [*self._history, line][-_MOST_HISTORY:]

    def press(self, key: str) -> None:
        self._is_settled = False
        if key in ("tab", "shift tab") and "\n" in self.text and not self._paths(self.text[: self._edit.edit_pos]):
            self.insert("\t")
        elif self._edit.keypress((self._width,), key) is None:
            if self._is_settled:
                # Ends the cycle, so that the next Tab goes on to the command's choices, or into the folder.
                self._edit.enable_autocomplete(self._completion)
        elif key in ("up", "ctrl p"):
            self._browse(-1)
        elif key in ("down", "ctrl n"):
            self._browse(1)

    def hint(self) -> Row:
        """The usage of the command being typed, or the commands that it may become."""
        if not self.text.startswith("/"):
            return []
        name, space, _ = self.text[1:].lower().partition(" ")
        named = [command for command in self.commands if command["name"] == name]
        fitting = named or [command for command in self.commands if not space and command["name"].startswith(name)]
        if len(fitting) != 1:
            return [("dim", "  ".join(f"/{command['name']}" for command in fitting))] if fitting else []
        return joined([[("accent", f"/{fitting[0]['usage']}")], [("dim", fitting[0]["help"])]])

    def canvas(self, width: int, most_rows: int, focus: bool) -> urwid.Canvas:
        """The draft, or the `most_rows` of it around the cursor."""
        self._width = width
        # Looking for spaces takes a second a key in a pasted blob that has none.
        self._edit.wrap = "any" if len(self.text) > _LONG_DRAFT_CHARS else "space"
        canvas = urwid.CompositeCanvas(self._edit.render((width,), focus))
        if canvas.rows() > most_rows:
            _, row = self._edit.get_cursor_coords((width,))
            self._top = min(max(self._top, row + 1 - most_rows), row, canvas.rows() - most_rows)
            canvas.trim(self._top, most_rows)
        return canvas

    def _show(self, text: str) -> None:
        self._edit.set_edit_text(text)
        self._edit.set_edit_pos(len(text))

    def _transpose(self) -> None:
        text = self.text
        end = min(self._edit.edit_pos + 1, len(text))
        if end >= 2:
            self._edit.set_edit_text(text[: end - 2] + text[end - 1] + text[end - 2] + text[end:])
            self._edit.set_edit_pos(end)

    def _browse(self, step: int) -> None:
        if not self._browsed:
            self._browsed, self._position = [*self._history, ""], len(self._history)
        self._browsed[self._position] = self.text
        if 0 <= self._position + step < len(self._browsed):
            self._position += step
            self._show(self._browsed[self._position])

    def _paths(self, typed: str) -> list[str]:
        return path_completions(self.root, self.private, typed) if self.root else []

    def _completion(self, typed: str, index: int | None) -> str | None:
        """The `index`th way to complete `typed`. Past the last, None brings `typed` back."""
        lines = [f"/{command['name']}" for command in self.commands]
        if " " in typed:
            lines = [f"/{each['name']} {choice}" for each in self.commands for choice in each["choices"]]
        fitting = [line for line in lines if typed and line.lower().startswith(typed.lower())]
        fitting = self._paths(typed) or fitting
        if len(fitting) == 1 and index is not None:
            self._is_settled = True
            return fitting[0] if fitting[0].endswith("/") else f"{fitting[0]} "
        return fitting[index] if index is not None and -len(fitting) <= index < len(fitting) else None
