"""A bracketed paste, which Urwid hands over as single keys."""

from pair import limits
from pair.privacy.plain import plain

# Ctrl-C too, or a paste whose end got lost would swallow every key.
_ENDS = ("end paste", "ctrl c")
_NAMED = {"enter": "\n", "tab": "\t"}


class Paste:
    def __init__(self) -> None:
        self._chars: list[str] = []

    def take(self, key: str) -> str | None:
        """The text, once `key` ends the paste. Of an over-long one, only enough is kept to tell that it is."""
        if key in _ENDS:
            return plain("".join(self._chars))
        if (len(key) == 1 or key in _NAMED) and len(self._chars) <= limits.CHAT_LINE_CHARS:
            self._chars.append(_NAMED.get(key, key))
        return None
