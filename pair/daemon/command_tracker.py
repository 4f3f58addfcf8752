"""Commands as any route saw them: finding their project, and reading and masking their output."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pair.engine.live import Live
from pair.engine.loop import Engine
from pair.events import CommandRunning, Ran
from pair.git.project import locate
from pair.jobs.command_output import read_as_event
from pair.jobs.tested_code import unsettled_in, with_tested_code
from pair.readers.programs import is_own
from pair.workspace.files import Files


@dataclass(frozen=True)
class Ending:
    command: str
    cwd: Path
    exit: int
    output: str | None
    route: str
    seconds: float | None
    hidden: bool
    typed_in: str


class CommandTracker:
    def __init__(self, engine: Engine, live: Live) -> None:
        self._engine = engine
        self._live = live

    def started(self, shell: str, command: str, cwd: Path) -> None:
        self.gone(shell)
        # `pair run` announces the command that it wraps, and an editor is a client in its own right.
        if not is_own(command) and (project := self._project_of(cwd)):
            self._mark(project, shell, running=True)

    async def ended(self, shell: str, ending: Ending, store: Callable[[Ran], object]) -> None:
        """Stored or not, the command no longer runs."""
        try:
            await self._read(shell, ending, store)
        finally:
            self.gone(shell)

    async def _read(self, shell: str, ending: Ending, store: Callable[[Ran], object]) -> None:
        project = self._project_of(ending.cwd)
        if project and ending.command.strip() and not is_own(ending.command):
            root, cwd = self._live.projects[project].root, Path(os.path.realpath(ending.cwd))
            ran: Ran = await asyncio.to_thread(
                read_as_event,
                project,
                root,
                cwd,
                ending.command,
                ending.exit,
                ending.output,
                ending.route,
                self._live.config.private,
            )
            with self._engine.reading() as db:
                unsettled = unsettled_in(db, project)
            ran = await with_tested_code(ran, Files(root, self._live.config.private, {}), unsettled)
            store(replace(ran, seconds=ending.seconds, hidden=ending.hidden, shell=ending.typed_in))
            self._mark(project, shell, running=False)

    def gone(self, shell: str) -> None:
        """Whatever that shell was running, it no longer holds a session."""
        for project in [project for project, state in self._live.projects.items() if shell in state.running]:
            self._mark(project, shell, running=False)

    def _mark(self, project: int, shell: str, running: bool) -> None:
        self._engine.catch_up()
        if state := self._live.projects.get(project):
            (state.running.add if running else state.running.discard)(shell)
            # Only a session with no client is held by a command.
            if not self._live.attached(project):
                self._engine.handle(CommandRunning(project))

    def _project_of(self, cwd: Path) -> int | None:
        """Among the projects in use. A folder in no repository belongs to the deepest of them that holds it."""
        location = locate(cwd, self._live.config.session_roots)
        if location is None:
            return None
        holding = [
            (len(state.root.parts), project)
            for project, state in self._live.projects.items()
            if state.root == location.root or (not location.marked and location.root.is_relative_to(state.root))
        ]
        return max(holding)[1] if holding else None
