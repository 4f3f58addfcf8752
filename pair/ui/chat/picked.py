"""What can be done with a picked message: rate it, copy it, jump from it."""

from collections.abc import Callable
from pathlib import Path

from pair.place import PlaceJson
from pair.ui.chat.markdown import code_blocks
from pair.ui.chat.places import places_in
from pair.ui.chat.rows import Row, key_hints
from pair.wire import CardRow, ToDaemon

_VERDICTS = {"+": "useful", "-": "noise"}
_JUMP_KEYS = {"enter": 0} | {str(number + 1): number for number in range(9)}


class Picked:
    KEYS = frozenset((*_VERDICTS, *_JUMP_KEYS, "y", "Y"))

    def __init__(self, text: str, leads_to: CardRow, root: str) -> None:
        self._text, self._remark, self.action = text, leads_to.get("remark"), leads_to.get("action")
        own = [place] if (place := leads_to.get("place")) else []
        self._places = own + [place for place in places_in(text, root) if place not in own]

    def hint(self) -> Row:
        keys = [("+", "useful"), ("-", "noise")] if self._remark is not None else []
        keys += [("Enter" if len(self._places) == 1 else str(n), _short(p)) for n, p in enumerate(self._places[:9], 1)]
        keys += [("a", f"/{self.action}")] * bool(self.action)
        keys += [("y", "copy"), *([("Y", "copy code")] if code_blocks(self._text) else []), ("Esc", "back")]
        return key_hints(keys)

    def press(self, key: str, send: Callable[[ToDaemon], object], copy: Callable[[str], None]) -> str:
        """Do what one of `KEYS` asks, and say what came of it."""
        if key in _VERDICTS:
            if self._remark is None:
                return "Only a remark can be rated."
            send({"type": "rate", "remark": self._remark, "verdict": _VERDICTS[key]})
            return ""
        if key in _JUMP_KEYS:
            if _JUMP_KEYS[key] >= len(self._places):
                return "No such place in this message."
            place = self._places[_JUMP_KEYS[key]]
            send({"type": "goto", **place, "remark": self._remark})
            return f"→ {_short(place)}"
        text = self._text if key == "y" else "\n\n".join(code_blocks(self._text))
        if not text:
            return "No code in this message."
        copy(text)
        return "Copied."


def _short(place: PlaceJson) -> str:
    return f"{Path(place['file']).name}:{place['line']}"
