"""Commands as any route saw them: finding their project, and reading and masking their output."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pair.engine.live import Live
from pair.engine.loop import Engine
from pair.events import CommandRunning, Ran
from pair.git.project import locate
from pair.jobs.command_output import read_as_event
from pair.jobs.tested_code import unsettled_in, with_tested_code
from pair.readers.programs import is_own
from pair.shells.spool import CommandEnded
from pair.workspace.files import Files


class CommandTracker:
    def __init__(self, engine: Engine, live: Live) -> None:
        self._engine = engine
        self._live = live

    def started(self, shell: str, command: str, cwd: Path) -> None:
        self.gone(shell)
        # `pair run` announces the command that it wraps, and an editor is a client in its own right.
        if not is_own(command) and (project := self._project_of(cwd)):
            self._mark(project, shell, running=True)

    async def ended(self, run: CommandEnded, route: str, store: Callable[[Ran], object]) -> None:
        """Stored or not, the command no longer runs. One without an exit code is not stored."""
        try:
            project = self._project_of(run.cwd) if run.command.strip() and not is_own(run.command) else None
            if project and run.exit is not None:
                root, private = self._live.projects[project].root, self._live.config.private
                cwd = Path(os.path.realpath(run.cwd))
                ran = await asyncio.to_thread(
                    read_as_event, project, root, cwd, run.command, run.exit, run.output, route, private
                )
                with self._engine.reading() as db:
                    unsettled = unsettled_in(db, project)
                ran = await with_tested_code(ran, Files(root, private, {}), unsettled)
                store(replace(ran, seconds=run.seconds, hidden=run.hidden, shell=run.shell))
                self._mark(project, run.key, running=False)
        finally:
            self.gone(run.key)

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
