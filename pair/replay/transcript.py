"""What a replay prints: Pair's words as each surface showed them, and the machines' transitions."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from pair.chat_text import lines_of
from pair.daemon.client import Json
from pair.models.machine import Transition
from pair.models.message import Message


@dataclass
class Transcript:
    entries: list[Json] = field(default_factory=list)
    # Said while no chat was open. Each is printed where it stands, unless a chat shows it later.
    _unshown: dict[int, Json] = field(default_factory=dict)

    def stored(self, row: object, chat_is_open: bool) -> None:
        if isinstance(row, Transition):
            change = {"machine": row.machine, "id": row.row_id, "from": row.source, "to": row.dest}
            self.entries.append({"at": _as_scripted(row.at), "type": "transition", **change})
        elif isinstance(row, Message) and row.speaker == "pair" and row.surface != "nvim" and not chat_is_open:
            self._unshown[row.id] = self._add("chat", row.text, row.extras.get("actions"))

    def received(self, surface: str, message: Json) -> None:
        if message["type"] == "message" and message["speaker"] == "pair":
            if surface == "chat" and (early := self._unshown.pop(message["id"], None)):
                self.entries = [entry for entry in self.entries if entry is not early]
            self._add(surface, message["text"], message.get("actions"))
        elif message["type"] in ("jump", "compose") and message["text"]:
            self._add(surface, message["text"], None)
        elif message["type"] == "verdict" and surface == "chat" and message["label"]:
            self._add(surface, message["label"], None)

    def chat_lines(self) -> list[str]:
        said = (entry for entry in self.entries if entry.get("surface") == "chat")
        return [line for entry in said for line in lines_of(entry["text"], entry.get("actions"))]

    def _add(self, surface: str, text: str, actions: str | None) -> Json:
        entry = {"at": _as_scripted(datetime.now(UTC)), "type": "message", "surface": surface, "text": text}
        self.entries.append({**entry, "actions": actions} if actions else entry)
        return self.entries[-1]


def _as_scripted(at: datetime) -> str:
    """Local time to the second, with no offset, as a script has it."""
    return at.astimezone().strftime("%Y-%m-%dT%H:%M:%S")
