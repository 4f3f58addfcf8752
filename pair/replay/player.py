"""Playing a script through the real engine, scheduler, SQLite and git, in a scratch folder."""

import asyncio
import json
import re
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import time_machine

from pair import config
from pair.daemon.service import Service
from pair.errors import PairError
from pair.replay.clients import ScriptedClient, ScriptedEditor
from pair.replay.clock import VirtualLoop
from pair.replay.project import ScratchProject
from pair.replay.script import AgentStep, Script, Step, Words
from pair.replay.transcript import Transcript

_EX = re.compile(r"\s*:*\s*(\w*)!?\s*(.*)", re.DOTALL)


def play(script: Script, scratch: Path) -> "Player":
    """Play the script, and return the player as the last line left it, with its transcript."""
    start = script.steps[0][1].at if script.steps else datetime.now(UTC)
    with time_machine.travel(int(start.timestamp()), tick=False) as traveller:
        loop = VirtualLoop(traveller.shift)
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            player = Player(script, scratch.resolve(), loop)
            runner.run(player.play())
    return player


def config_of(script: Script, scratch: Path) -> config.Config:
    settings = ScratchProject(script.header, scratch.resolve()).settings()
    return config.validate(settings, f"{script.name}, line 1").config


class Player:
    def __init__(self, script: Script, scratch: Path, loop: VirtualLoop) -> None:
        self.transcript = Transcript()
        self._project = ScratchProject(script.header, scratch)
        self.root, self.data = self._project.root, scratch / "data"
        # Every client that was ever opened, and those that still are.
        self.clients: list[ScriptedClient] = []
        self._open: list[ScriptedClient] = []
        self._script = script
        self._loop = loop

    async def play(self) -> None:
        self._make_project()
        await self._start_daemon()
        try:
            for number, step in self._script.steps:
                try:
                    await self._reach(step)
                    await self._do(step)
                except (PairError, OSError) as error:
                    raise PairError(f"{self._script.name}, line {number}: {error}") from error
            await self._settle()
        finally:
            await self._service.close()

    def _make_project(self) -> None:
        settings, where = self._project.settings(), f"{self._script.name}, line 1"
        config.validate(settings, where)
        try:
            self.data.mkdir(mode=0o700, parents=True)
            (self.data / "config.json").write_text(json.dumps(settings))
            self._project.make()
        except OSError as error:
            raise PairError(f"{where}: cannot make {error.filename}: {error.strerror}.") from error
        except PairError as error:
            raise PairError(f"{where}: {error}") from error

    async def _start_daemon(self) -> None:
        def stored(row: object) -> None:
            self.transcript.stored(row, any(client.kind == "chat" for client in self._open))

        was_open, self._open = self._open, []
        self._service = Service(self.data, self.data / "config.json", on_stored=stored)
        self._service.start(heartbeat=False)
        # Otherwise a debrief would race the clients that come back, and the transcript's order would vary.
        await self._service.runner.drain("session")
        self._shell = ScriptedClient("cli", self.root, lambda *_: None)
        await self._shell.connect(self._service.gateway)
        self._open = was_open
        for client in self._open:
            await client.connect(self._service.gateway)

    async def _reach(self, step: Step) -> None:
        """Let time pass until `step` is due. A restart or words typed `meanwhile` need not wait for work under way."""
        runner = self._service.runner
        is_hasty = step.do == "restart" or (isinstance(step, Words) and step.meanwhile)
        if is_hasty and step.at == datetime.now(UTC):
            return
        await self._settle()
        if step.do == "sleep":
            self._loop.suspend(step.at)
        elif step.at > datetime.now(UTC):
            await self._loop.pass_time(step.at, lambda: runner.busy)
            self._service.engine.catch_up()
            await self._settle()

    async def _settle(self) -> None:
        """Let the jobs finish, and the editors do what those ask of them."""
        await self._service.runner.drain()
        for editor in (client for client in self.clients if isinstance(client, ScriptedEditor) and client.chores):
            await editor.chores.pop(0)
            await self._settle()

    async def _do(self, step: Step) -> None:
        match step.do:
            case "open":
                await self._connect(step.client, file=step.file and str(self.root / step.file), purpose=step.purpose)
            case "close":
                await self._close(step.client)
            case "move":
                await (await self._editor()).move(step.file, step.line)
            case "edit":
                await (await self._editor()).edit(step.file, step.line, step.text, step.insert)
            case "save":
                await (await self._editor()).save(step.file)
            case "run":
                cwd = str(self.root / (step.folder or "."))
                await self._shell.send("run", cwd=cwd, **step.model_dump(exclude={"at", "do", "folder"}))
            case "start":
                await self._shell.send("run_started", command=step.command)
            case "agent":
                await self._play_agent(step)
            case "commit":
                self._project.commit(step.message, step.at, step.amend)
                await self._service.gateway.look()
            case "uncommit":
                self._project.git("reset", "-q", "HEAD~")
                await self._service.gateway.look()
            case "switch":
                self._project.git("checkout", "-q", "-B", step.branch)
                await self._service.gateway.look()
            case "write":
                # The daemon's own watch would have looked both before and after.
                await self._service.gateway.look()
                self._project.write(step.file, step.text)
                await self._service.gateway.look()
                for editor in (client for client in self._open if isinstance(client, ScriptedEditor)):
                    await editor.reload(step.file)
            case "diagnostic":
                errors = [{"line": step.line, "text": step.text}] if step.text else []
                await (await self._editor()).send("diagnostics", file=str(self.root / step.file), errors=errors)
            case "say":
                await (self._latest("chat") or await self._connect("chat")).send("line", text=step.text)
            case "ex":
                await self._ex(step.text)
            case "restart":
                await self._service.close()
                await self._start_daemon()

    async def _play_agent(self, step: AgentStep) -> None:
        hook = ScriptedClient("cli", self.root, lambda *_: None)
        self.clients.append(hook)
        await hook.connect(self._service.gateway)
        edits = [] if step.command else [{"file": file} for file in step.files]
        tell = partial(hook.send, "agent", agent=step.agent, cwd=str(self.root), command=step.command, edits=edits)
        await tell(stage="before" if step.stage == "call" else step.stage)
        if step.stage == "call":
            await self._settle()
            for file, text in step.files.items():
                self._project.write(file, text)
            await tell(stage="after", exit=step.exit, output=step.output)
        await hook.close()

    async def _ex(self, text: str) -> None:
        editor, found = await self._editor(), _EX.fullmatch(text)
        name, rest = found.groups() if found else ("", "")
        if name == "Pair":
            await editor.send("command", text=rest)
            return
        await editor.send("activity", kind="search" if not name and rest.startswith(("/", "?")) else "key")
        if name in ("u", "undo"):
            await editor.undo()
        if name in ("w", "write", "wq", "x") and editor.cursor:
            await editor.save(editor.cursor[0])
        if name in ("q", "quit", "qa", "wq", "x"):
            await self._close("nvim")

    async def _connect(self, kind: str, **hello: object) -> ScriptedClient:
        listen = self.transcript.received
        client = (
            ScriptedEditor(self.root, listen, **hello) if kind == "nvim" else ScriptedClient(kind, self.root, listen)
        )
        self.clients.append(client)
        self._open.append(client)
        await client.connect(self._service.gateway)
        await self._settle()
        return client

    async def _close(self, kind: str) -> None:
        client = self._latest(kind)
        if client is None:
            raise PairError(f"no {kind} is open.")
        self._open.remove(client)
        await client.close()

    def _latest(self, kind: str) -> ScriptedClient | None:
        return next((client for client in reversed(self._open) if client.kind == kind), None)

    async def _editor(self) -> ScriptedEditor:
        editor = self._latest("nvim") or await self._connect("nvim")
        assert isinstance(editor, ScriptedEditor)
        return editor
