"""The scripted user's Neovim and chat. They speak the socket protocol, to the gateway directly."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pair.daemon.client import PROTOCOL, Json, encode
from pair.daemon.gateway import Gateway
from pair.errors import PairError
from pair.workspace.change import Change


def _hunks(change: Change) -> list[Json]:
    return [
        {
            "first": change.first + new.start,
            "removed": len(old),
            "added": len(new),
            "lines": change.new[new.start : new.stop],
        }
        for old, new in change.hunks()
    ]


class ScriptedClient:
    def __init__(self, kind: str, root: Path, on_message: Callable[[str, Json], None], **hello: Any) -> None:
        self.kind = kind
        self.root = root
        self.received: list[Json] = []
        self._on_message = on_message
        self._hello = hello
        self._resume: Json | None = None

    async def connect(self, gateway: Gateway) -> None:
        self._gateway, self._client = gateway, gateway.connect(self._receive)
        await self.send(
            "hello", protocol=PROTOCOL, client=self.kind, cwd=str(self.root), resume=self._resume, **self._hello
        )

    async def close(self) -> None:
        await self._gateway.disconnect(self._client)

    async def send(self, kind: str, /, **fields: Any) -> None:
        seen = len(self.received)
        await self._gateway.receive(self._client, encode({"type": kind, **fields}))
        for error in (message for message in self.received[seen:] if message["type"] == "error"):
            raise PairError(error["text"])

    def _receive(self, message: Json) -> None:
        self.received.append(message)
        if message["type"] == "welcome":
            self._resume = self._resume or {"first": None, "last": message.get("last")}
        elif message["type"] == "message" and message["id"] and self._resume:
            self._resume = {"first": self._resume["first"] or message["id"], "last": message["id"]}
        self._on_message(self.kind, message)


class ScriptedEditor(ScriptedClient):
    def __init__(self, root: Path, on_message: Callable[[str, Json], None], **hello: Any) -> None:
        super().__init__("nvim", root, on_message, **hello)
        self.cursor: tuple[str, int] | None = None
        self._buffers: dict[str, list[str]] = {}
        self._watched: set[str] = set()
        # What it is doing at the daemon's word.
        self.chores: list[asyncio.Task[None]] = []
        # A file, with its text before and after the latest change of Pair's.
        self._undo: tuple[str, list[str], list[str]] | None = None

    async def connect(self, gateway: Gateway) -> None:
        self._watched.clear()
        await super().connect(gateway)
        for file in self._buffers:
            await self._offer(file)
        if self.cursor:
            await self.send("cursor", file=self._path(self.cursor[0]), line=self.cursor[1], moved=False)

    async def move(self, file: str, line: int) -> None:
        await self._load(file)
        if self.cursor is None:
            # The daemon takes a first report as where the cursor happened to be.
            await self.send("activity", kind="key")
        self.cursor = file, line
        await self.send("cursor", file=self._path(file), line=line)

    async def edit(self, file: str, line: int, text: str, insert: bool) -> None:
        lines, typed = await self._load(file), text.removesuffix("\n").split("\n")
        first = min(line, len(lines) + 1)
        added = [""] * (line - first) + typed
        hunk = {"first": first, "removed": int(line <= len(lines)), "added": len(added)}
        lines[first - 1 : line] = added
        await self.send("activity", kind="typing", insert=insert)
        await self.send(
            "edit",
            file=self._path(file),
            hunks=[{**hunk, "lines": added if self._path(file) in self._watched else None}],
        )
        if self.cursor != (file, line):
            await self.move(file, line)

    async def save(self, file: str) -> None:
        lines = await self._load(file)
        (self.root / file).parent.mkdir(parents=True, exist_ok=True)
        (self.root / file).write_bytes("".join(f"{line}\n" for line in lines).encode(errors="replace"))
        await self.send("save", file=self._path(file))

    async def reload(self, file: str) -> None:
        if self._buffers.pop(file, None) is not None:
            await self._load(file)

    async def _apply(self, message: Json) -> None:
        file, suggestion = self._name(message["file"]), message.get("suggestion")
        lines, start, old, new = await self._load(file), message["first"] - 1, message["old"], message["new"]
        if lines[start : start + len(old)] == old:
            lines[start : start + len(old)] = new
            self._undo = file, [*lines[:start], *old, *lines[start + len(new) :]], list(lines)
            hunks = _hunks(Change(file, start + 1, old, new))
            await self.send("edit", file=message["file"], hunks=hunks, by="other", suggestion=suggestion)
        elif suggestion:
            await self.send("unapplied", suggestion=suggestion, reason="changed")

    async def undo(self) -> None:
        """`u`, straight after a change of Pair's."""
        if self._undo is None or self._buffers.get(self._undo[0]) != self._undo[2]:
            raise PairError("a replay can undo only a change of Pair's that was the last in its file.")
        (file, before, after), self._undo = self._undo, None
        self._buffers[file] = before
        await self.send("edit", file=self._path(file), hunks=_hunks(Change(file, 1, after, before)))

    async def _load(self, file: str) -> list[str]:
        if file not in self._buffers:
            text = (self.root / file).read_bytes().decode(errors="replace") if (self.root / file).exists() else ""
            self._buffers[file] = text.removesuffix("\n").split("\n")
            await self._offer(file)
        return self._buffers[file]

    async def _offer(self, file: str) -> None:
        await self.send("buffer", file=self._path(file))
        if self._path(file) in self._watched:
            await self.send("text", file=self._path(file), lines=self._buffers[file])

    def _receive(self, message: Json) -> None:
        if message["type"] == "watch":
            self._watched.add(message["file"])
        elif message["type"] == "jump":
            self.cursor = self._name(message["file"]), message["line"]
        elif message["type"] == "apply":
            self.chores.append(asyncio.create_task(self._apply(message)))
        elif message["type"] == "wrote":
            self.chores.append(asyncio.create_task(self.reload(self._name(message["file"]))))
        super()._receive(message)

    def _name(self, path: str) -> str:
        return str(Path(path).relative_to(self.root))

    def _path(self, file: str) -> str:
        return str(self.root / file)
