"""From the messages of agents' hooks to events. Private text goes no further."""

import asyncio
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from pathlib import Path

from pair.agents.agent import without_documents
from pair.daemon import protocol
from pair.daemon.command_tracker import CommandTracker
from pair.daemon.translate import readable
from pair.engine.live import Client, Live
from pair.engine.loop import Engine
from pair.features.agents.edits import files_named, read_edit
from pair.features.agents.events import AgentEdited, AgentHeard, AgentStopped, BriefWanted
from pair.features.changes.versions import current
from pair.models.changes import Version
from pair.readers.command import steps_of
from pair.readers.scope import Invocation, same_command
from pair.shells.spool import CommandEnded
from pair.workspace.files import Files

_MOST_CALLS = 32


@dataclass
class _Call:
    """A tool's call that has begun."""

    agent: str
    command: str
    cwd: Path
    at: datetime
    # The files that it may change, as they were. They are unmasked, and so stay in memory.
    seen: dict[str, Version]
    # Whether `pair run` has reported its command already.
    is_reported: bool = False


class AgentTracker:
    def __init__(self, engine: Engine, live: Live, commands: CommandTracker) -> None:
        self._engine = engine
        self._live = live
        self._commands = commands
        # By the agent's session and what the call is about.
        self._calls: dict[tuple[str, ...], _Call] = {}

    async def heard(self, client: Client, project: int, message: protocol.Agent) -> None:
        key = sha256(f"{message.agent} {message.session}".encode(errors="replace")).hexdigest()[:16]
        handle, about = partial(self._engine.handle, client=client), (project, message.agent, key)
        name = key, message.command, *(edit.file for edit in message.edits)
        if message.stage == "start":
            handle(BriefWanted(project))
            return
        if message.stage == "stop":
            self._calls = {name: call for name, call in self._calls.items() if name[0] != key}
            handle(AgentStopped(*about))
            return
        files = Files(self._live.projects[project].root, self._live.config.private, {})
        if message.stage == "before":
            self._calls[name] = await asyncio.to_thread(_begun, files, message)
            if len(self._calls) > _MOST_CALLS:
                del self._calls[next(iter(self._calls))]
        handle(AgentHeard(*about))
        if message.stage != "after":
            return
        call = self._calls.pop(name, None)
        seen = call.seen if call else {}
        told = {file: edit for edit in message.edits if (file := _open_name(files, message.cwd, edit.file))}
        for file in told or (seen if message.command else ()):
            original, replaced = (told[file].original, told[file].replaced) if told else (None, ())
            if edit := await asyncio.to_thread(read_edit, files, file, original, replaced, seen.get(file)):
                handle(AgentEdited(*about, edit, call.at if call and not told else None))
        if message.command and message.output is not None and not (call and call.is_reported):
            # Claude Code gives the folder that a command has moved to, once it has run.
            cwd, command = call.cwd if call else Path(message.cwd), without_documents(message.command)
            run = CommandEnded(key, command, cwd, message.exit, message.output, message.seconds, False)
            await self._commands.ended(replace(run, author=message.agent), "agent", handle)

    def claimed(self, run: CommandEnded) -> CommandEnded:
        """A run that `pair run` reports, with its author if an agent is running it that way just now."""
        for call in self._calls.values():
            for step in steps_of(call.command):
                words = " ".join((step.program, *step.arguments))
                is_it = run.command in call.command or same_command(
                    Invocation(words, "."), Invocation(run.command, ".")
                )
                if step.through_pair and is_it and (call.cwd / step.folder).resolve() == run.cwd.resolve():
                    call.is_reported = True
                    return replace(run, author=call.agent)
        return run


def _open_name(files: Files, cwd: str, file: str) -> str | None:
    return None if "\0" in file else readable(str(Path(cwd, file)), files.root, files.private_in_config)


def _begun(files: Files, message: protocol.Agent) -> _Call:
    named = [edit.file for edit in message.edits] or files_named(message.command)
    names = filter(None, (_open_name(files, message.cwd, file) for file in named))
    seen = {name: current(files, name) for name in names if not (files.root / name).is_dir()}
    return _Call(message.agent, message.command, Path(message.cwd), datetime.now(UTC), seen)
