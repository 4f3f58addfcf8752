"""The way in: each client's messages are checked, turned into events, and acknowledged once they are stored."""

import asyncio
import itertools
import logging
import os
import time
from collections.abc import Callable
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from pair import __version__, events, limits
from pair.daemon import protocol, translate
from pair.daemon.agent_tracker import AgentTracker
from pair.daemon.client import PROTOCOL, Json
from pair.daemon.command_tracker import CommandTracker
from pair.daemon.poller import Poller
from pair.engine.live import Client, Live
from pair.engine.loop import Engine
from pair.errors import PairError
from pair.features.knowledge.events import EntryProposed
from pair.features.suggestions import events as suggestions
from pair.features.views.handlers import ViewWatched
from pair.git.project import identify
from pair.jobs.runner import Runner
from pair.models.database import explain, is_storage_fault, log_failure
from pair.models.message import last_message_id
from pair.privacy.plain import plain
from pair.shells.running_panes import OutputSoFar
from pair.shells.spool import CommandEnded

log = logging.getLogger(__name__)

_TELL_AGAIN_SECONDS = 600
_IN_ORDER = (protocol.Hello, protocol.Line, protocol.Run, protocol.RunStarted, protocol.Output, protocol.Agent)
_LONG_RUN_BYTES = 16 * 1024
# More than this, and a client that sends outputs faster than they are read has to wait.
_MOST_READINGS = 8


class HangUpError(PairError):
    """The client cannot be served at all."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Gateway:
    def __init__(
        self, engine: Engine, live: Live, runner: Runner, tracker: CommandTracker, poller: Poller, database: Path
    ) -> None:
        self._engine = engine
        self._live = live
        self._runner = runner
        self._tracker = tracker
        self._agents = AgentTracker(engine, live, tracker)
        self._poller = poller
        self._database = database
        self._ids = itertools.count(1)
        self._outlets: dict[int, Callable[[Json], None]] = {}
        # Runs, the user's lines and clients' coming and going are handled in the order they came, so an `/end` never
        # overtakes the run whose output is being read. Keys and edits do not wait for this.
        self._in_order = asyncio.Lock()
        self._reading: set[asyncio.Task[bool]] = set()
        self._quiet_until = 0.0

    def connect(self, outlet: Callable[[Json], None]) -> Client:
        client = Client(next(self._ids))
        self._live.clients[client.id], self._outlets[client.id] = client, outlet
        return client

    def send(self, client: int, message: Json) -> None:
        if outlet := self._outlets.get(client):
            outlet(message)

    async def disconnect(self, client: Client) -> None:
        async with self._in_order:
            self._engine.catch_up()
            del self._live.clients[client.id], self._outlets[client.id]
            try:
                self._tracker.gone(f"client {client.id}")
                if client.project:
                    self._engine.handle(events.Left(client.project), client)
            except Exception as error:
                log_failure(log, "A client's leaving was rolled back", error)

    async def look(self) -> None:
        async with self._in_order:
            await self._look()

    async def receive(self, client: Client, raw: bytes, *, may_return_early: bool = False) -> bool:
        """Handle one line from `client`. False when the connection should end.

        With `may_return_early`, a run with a long output is read while the client's next messages are handled.
        """
        try:
            message = protocol.parse(raw)
        except protocol.BadMessageError as error:
            self.refuse(client, error, error.request)
            if client.kind and error.request is not None:
                self.send(client.id, {"type": "done", "id": error.request})
            return bool(client.kind)
        is_long = isinstance(message, protocol.Run | protocol.Output) and len(raw) > _LONG_RUN_BYTES
        if may_return_early and client.kind and is_long:
            reading = asyncio.create_task(self._answer(client, message))
            self._reading.add(reading)
            reading.add_done_callback(self._reading.discard)
            if len(self._reading) > _MOST_READINGS:
                await reading
            return True
        return await self._answer(client, message)

    async def _answer(self, client: Client, message: protocol.Message) -> bool:
        request, lanes, greeted = message.id, set[str](), bool(client.kind)
        try:
            async with self._in_order if isinstance(message, _IN_ORDER) else nullcontext():
                lanes = await self._dispatch(client, message)
        except Exception as error:
            self.refuse(client, error, request)
            if not greeted:
                return False
        else:
            if request is not None:
                self.send(client.id, {"type": "ack", "id": request})
        if request is not None:
            self._runner.when_done(client.project, lanes, lambda: self.send(client.id, {"type": "done", "id": request}))
        return True

    def refuse(self, client: Client, error: Exception, request: int | None = None) -> None:
        if isinstance(error, PairError):
            code, text = error.code if isinstance(error, HangUpError) else "bad_message", str(error)
        elif is_storage_fault(error):
            code, text = "storage", f"That was not saved. {explain(error, self._database)}"
        else:
            code, text = "internal", "That was not saved: Pair hit a bug of its own, which is in its log."
        log.warning("Refused a message: %s", text, exc_info=error if code == "internal" else None)
        self.send(client.id, {"type": "error", "id": request, "code": code, "text": plain(text)})

    async def _dispatch(self, client: Client, message: protocol.Message) -> set[str]:
        if isinstance(message, protocol.Hello) == bool(client.kind):
            raise protocol.BadMessageError("`hello` comes first, and once", message.id)
        shell = f"client {client.id}"
        match message:
            case protocol.Hello():
                return await self._hello(client, message)
            case protocol.RunStarted():
                self._tracker.started(shell, message.command, self._folder(client, message.cwd))
            case protocol.Output():
                cwd = self._folder(client, message.cwd)
                await self._tracker.printed(
                    OutputSoFar(message.command, cwd, message.text, message.hidden, message.in_shell)
                )
            case protocol.Run(exit=int(code)):
                cwd = self._folder(client, message.cwd)
                ended = CommandEnded(
                    shell, message.command, cwd, code, message.output, message.seconds, message.hidden, message.shell
                )
                store = partial(self._handle, client, message) if client.project else self._engine.handle
                try:
                    await self._tracker.ended(self._agents.claimed(ended), message.route, store)
                except Exception as error:
                    # `pair run` shows nothing of Pair's.
                    if client.kind == "cli" and is_storage_fault(error):
                        self._tell_all(error)
                    raise
            case protocol.Run():
                self._tracker.gone(shell)
            case protocol.Agent():
                # Finding a project anew asks git, which is too slow for every tool call.
                client.project = client.project or self._tracker.project_of(Path(message.cwd))
                await self._agents.heard(client, await self._project(client), message)
            case protocol.Line():
                # What the user has just run, committed or configured comes before what they now say.
                await self._look()
                return self._speak(client, await self._project(client), message)
            case _ if event := self._translate(client, await self._project(client), message):
                return self._handle(client, message, event)
        return set()

    def _handle(self, client: Client, message: protocol.Message, event: events.Event) -> set[str]:
        # A view belongs to the connection, so the next one must be able to ask for it again.
        once = client.sender and message.id is not None and not isinstance(message, protocol.View)
        try:
            return self._engine.handle(events.Numbered(message.id or 0, event) if once else event, client)
        except Exception:
            # The text that is held may have missed this edit. The next one then asks for all of it.
            if isinstance(event, events.BufferChanged):
                self._live.projects[event.project].buffers.pop(event.file, None)
            raise

    async def _hello(self, client: Client, hello: protocol.Hello) -> set[str]:
        if hello.protocol != PROTOCOL:
            raise HangUpError(
                "protocol",
                f"The daemon speaks protocol {PROTOCOL}, not {hello.protocol}. Upgrade, and run `pair daemon stop`.",
            )
        client.cwd, client.purpose = Path(hello.cwd) if hello.cwd else None, hello.purpose
        client.env, client.sender = hello.env, hello.sender
        if hello.file and not os.path.isdir(hello.file):  # noqa: PTH112
            client.file = Path(os.path.realpath(hello.file))
        welcome: Json = {"type": "welcome", "protocol": PROTOCOL, "version": __version__, "pid": os.getpid()}
        if hello.client == "cli":
            client.kind = hello.client
            self.send(client.id, welcome)
            return set()
        await self._look()
        project = await self._project(client, Path(hello.file) if hello.file else None)
        client.kind = hello.client
        with self._engine.reading() as db:
            last = last_message_id(db)
        if hello.resume:
            client.first, client.last = hello.resume.first, last if hello.resume.last is None else hello.resume.last
        else:
            client.opened_at = datetime.now(UTC)
        root = self._live.projects[project].root
        commands = [
            {"name": name, "usage": command.usage, "help": command.help, "choices": command.choices}
            for name, command in sorted(self._live.features.routes.commands.items())
        ]
        about = {"name": plain(root.name), "root": str(root), "private": list(self._live.config.private)}
        self.send(client.id, {**welcome, "project": about, "commands": commands, "last": last})
        return self._engine.handle(events.Joined(project, resumed=hello.resume is not None), client)

    async def _project(self, client: Client, file: Path | None = None) -> int:
        if client.project is None:
            try:
                location = await asyncio.to_thread(
                    identify, self._folder(client, None), self._live.config.session_roots, file
                )
            except PairError as error:
                raise HangUpError("no_project", str(error)) from error
            self._engine.handle(events.Connected(location), client)
        assert client.project
        return client.project

    def _speak(self, client: Client, project: int, message: protocol.Line) -> set[str]:
        is_command = message.type == "command"
        client.pointing = translate.pointing(message, self._live.projects[project].root, self._live.config.private)
        try:
            return self._handle(client, message, events.LineSent(project, message.text, is_command))
        except PairError as error:
            if client.kind == "cli":
                raise
            line = None if is_command else message.text.strip()[: limits.CHAT_LINE_CHARS]
            return self._handle(client, message, events.Refused(project, line, str(error)))

    def _translate(self, client: Client, project: int, message: protocol.Message) -> events.Event | None:
        match message:
            case protocol.Stop():
                return events.StopAsked(project)
            case protocol.Propose():
                return EntryProposed(project, message.kind, message.text, message.reason)
            case protocol.View():
                return ViewWatched(project, message.name)
            case protocol.Rate():
                return events.Rated(project, message.remark, message.verdict)
            case protocol.Unapplied():
                return suggestions.ChangeRefused(project, message.suggestion, message.reason)
            case protocol.Keep():
                return suggestions.ScratchWritten(project, message.suggestion, message.lines)
            case protocol.Activity():
                return translate.activity(client, project, message)
            case protocol.AboutFile():
                return translate.about_file(
                    client, project, message, self._live.projects[project].root, self._live.config.private
                )
        return None

    def _folder(self, client: Client, cwd: str | None) -> Path:
        folder = Path(cwd) if cwd else client.cwd
        if folder is None:
            raise PairError("The client named no `cwd`, so its project is unknown.")
        return folder

    async def _look(self) -> None:
        try:
            await self._poller.look()
        except Exception as error:
            if is_storage_fault(error):
                self._tell_all(error)
            else:
                log.exception("Looking at the config, git and the spool failed")

    def _tell_all(self, fault: Exception) -> None:
        """Of a loss that no message of theirs caused. They hear of it once in a while, and not at every prompt."""
        if time.monotonic() < self._quiet_until:
            return
        self._quiet_until = time.monotonic() + _TELL_AGAIN_SECONDS
        text = f"What you do in the shell is not being saved. {explain(fault, self._database)}"
        log.warning(text)
        for client in self._live.clients.values():
            if client.kind in ("nvim", "chat"):
                self.send(client.id, {"type": "error", "id": None, "code": "storage", "text": plain(text)})
