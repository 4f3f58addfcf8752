"""Saying something: a masked, numbered row, and its delivery to the clients that should show it."""

from pathlib import Path
from typing import Unpack, cast

from pair.engine.effects import Stored
from pair.engine.live import Client
from pair.engine.turn import Turn
from pair.models.message import Message
from pair.models.project import Project
from pair.models.session import newest_session
from pair.place import Place, PlaceJson
from pair.privacy.cleaning import cleaned
from pair.privacy.plain import plain
from pair.wire import Extras

_INLINE_LINES = 6
_INLINE_CHARS = 500


def say(
    turn: Turn,
    project: int,
    text: str,
    kind: str = "say",
    surface: str = "chat",
    *,
    session: int | None = None,
    speaker: str = "pair",
    repeats: int | None = None,
    editor: Client | None = None,
    editor_text: str | None = None,
    **extras: Unpack[Extras],
) -> Message:
    """Say `text` on `surface`: `chat`, `nvim` or `both`. With `none` it is only stored."""
    latest = None if session else newest_session(turn.db, project)
    message = Message(
        project_id=project,
        session_id=latest.id if latest else session,
        at=turn.now,
        speaker=speaker,
        kind=kind,
        surface=surface,
        text=cleaned(text),
        repeats_id=repeats,
        extras=cast(Extras, {name: value for name, value in extras.items() if value is not None}),
    )
    turn.db.add(message)
    turn.db.flush()
    turn.effects.append(Stored(message))
    for client in audience(turn, project, surface, editor):
        deliver(turn, client, message, editor_text if client.kind == "nvim" else None)
    return message


def reply(turn: Turn, project: int, text: str, kind: str = "say", **extras: Unpack[Extras]) -> Message:
    """Say `text` where the user asked."""
    return say(turn, project, text, kind, "nvim" if from_editor(turn) else "chat", **extras)


def announce(
    turn: Turn, project: int, text: str, kind: str = "say", *, session: int | None = None, **extras: Unpack[Extras]
) -> Message:
    """Say `text` in the chat, and also in Neovim if that is where the user asked."""
    return say(turn, project, text, kind, announcing_surface(turn), session=session, **extras)


def draft_command(turn: Turn, project: int, command: str) -> None:
    """Give the user `command` to change and send: in the chat's composer, or as a line to type in Neovim."""
    if turn.client and turn.client.kind == "chat":
        turn.send(turn.client, "compose", text=f"/{command}")
    else:
        reply(turn, project, command_prefix(turn) + command)


def notify(turn: Turn, client: Client, text: str) -> None:
    """Tell one client of a fault that is no part of any session's transcript."""
    turn.send(
        client,
        "message",
        id=None,
        at=turn.now.isoformat(),
        speaker="pair",
        kind="error",
        text=plain(text),
        show="inline",
    )


def from_editor(turn: Turn) -> bool:
    return turn.client is not None and turn.client.kind == "nvim"


def announcing_surface(turn: Turn) -> str:
    return "both" if from_editor(turn) else "chat"


def command_prefix(turn: Turn) -> str:
    """How a command begins where the user asked."""
    return ":Pair " if from_editor(turn) else "/"


def audience(turn: Turn, project: int, surface: str, editor: Client | None = None) -> list[Client]:
    """Every chat, and one Neovim: `editor`, or the one that asked, or else the one in use."""
    if surface == "none":
        return []
    clients = turn.live.attached(project, "chat") if surface != "nvim" else []
    if surface != "chat" and (editor := editor or (turn.client if from_editor(turn) else turn.live.editor(project))):
        clients.append(editor)
    if turn.client and turn.client.kind == "cli":
        clients.append(turn.client)
    return clients


def deliver(turn: Turn, client: Client, message: Message, editor_text: str | None = None) -> None:
    """Send a stored message. Neovim shows `editor_text` in its place, which is stored nowhere."""
    if message.repeats_id and client.first and client.first <= message.repeats_id <= client.last:
        return
    client.first, client.last = min(client.first or message.id, message.id), max(client.last, message.id)
    brief = message.text.count("\n") < _INLINE_LINES and len(message.text) <= _INLINE_CHARS
    turn.send(
        client,
        "message",
        id=message.id,
        at=message.at.isoformat(),
        speaker=message.speaker,
        kind=message.kind,
        text=message.text,
        show="inline" if brief and message.kind not in ("debrief", "note", "card", "diff") else "panel",
        **message.extras,
        **({"editorText": editor_text} if editor_text else {}),
    )


def on_wire(turn: Turn, project: int, place: Place | None) -> PlaceJson | None:
    """`place` as the protocol spells it."""
    return place.as_json(root_of(turn, project)) if place else None


def root_of(turn: Turn, project: int) -> Path:
    state = turn.live.projects.get(project)
    return state.root if state else Path(turn.db.get_one(Project, project).root)
