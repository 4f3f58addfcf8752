"""From an editor's messages to events. Paths become the project's, and private text goes no further."""

import os
from pathlib import Path

from pair import events
from pair.daemon import protocol
from pair.engine.live import Client, Pointing
from pair.features.suggestions.events import ChangeMade
from pair.git.project import relative
from pair.privacy.patterns import patterns_in
from pair.privacy.private import is_private

_DIAGNOSTICS = 200
_PRESSES = {"key": events.Pressed, "scroll": events.Pressed, "typing": events.Typed, "search": events.Searched}


def activity(client: Client, project: int, message: protocol.Activity) -> events.Event:
    if client.kind != "nvim":
        return events.Composing(project)
    return (events.Pressed if client.purpose == "git" else _PRESSES[message.kind])(project, message.insert)


def readable(file: str, root: Path, private: tuple[str, ...]) -> str | None:
    """The project's name for `file`, if Pair may read it. Both a link's name and its target's must be open."""
    name, private = relative(file, root), patterns_in(root, private)
    if name is None or is_private(name, private):
        return None
    if file == f"{root}/{name}":
        return name
    as_given = os.path.relpath(file, root) if Path(file).is_relative_to(root) else Path(file).name
    return None if is_private(as_given, private) else name


def pointing(message: protocol.Line, root: Path, private: tuple[str, ...]) -> Pointing:
    lines = message.range and (min(message.range), max(message.range))
    return Pointing(message.file and readable(message.file, root, private), lines, message.suggestion)


def about_file(
    client: Client, project: int, message: protocol.AboutFile, root: Path, private: tuple[str, ...]
) -> events.Event | None:
    name = readable(message.file, root, private)
    match message:
        case protocol.Cursor(line=line):
            before, client.cursor = client.cursor, (name, line)
            moved = message.moved and before not in (None, client.cursor)
            return (events.CursorMoved if moved else events.CursorAt)(project, name, line)
        case protocol.Goto(line=line) if target := relative(message.file, root):
            return events.PlacePicked(project, target, line, message.remark)
        case protocol.Diagnostics(errors=errors) if name:
            return events.Diagnosed(project, name, [(error.line, error.text) for error in errors[:_DIAGNOSTICS]])
        case protocol.Text() if name:
            return events.BufferRead(project, name, message.lines, message.modified)
        case protocol.Buffer(type="unload") if name:
            return events.BufferRead(project, name, None)
        case protocol.Buffer(type="buffer") if name:
            return events.BufferOpened(project, message.file)
        case protocol.Edit(suggestion=int(suggestion)) if name:
            return ChangeMade(project, name, _hunks(message, keep_text=True), suggestion)
        case protocol.Edit(by="other") if name:
            return events.BufferChanged(project, name, _hunks(message, keep_text=True))
        case protocol.Edit(by="user") | protocol.Buffer(type="save"):
            return _work(client, project, message, name or relative(message.file, root), keep_text=name is not None)
    return None


def _work(client: Client, project: int, message: protocol.AboutFile, name: str | None, keep_text: bool) -> events.Event:
    if client.purpose == "git" or name is None:
        return events.Activity(project)
    if isinstance(message, protocol.Edit):
        return events.Edited(project, name, _hunks(message, keep_text))
    return events.Saved(project, name)


def _hunks(message: protocol.Edit, keep_text: bool) -> tuple[events.Hunk, ...]:
    return tuple(
        events.Hunk(hunk.first, hunk.removed, hunk.added, hunk.lines if keep_text else None) for hunk in message.hunks
    )
