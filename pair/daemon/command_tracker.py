"""Commands as any route saw them: finding their project, and reading and masking their output."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pair.engine.live import Live
from pair.engine.loop import Engine
from pair.events import CommandRunning, Ran
from pair.git.nested import is_nested
from pair.git.project import locate
from pair.jobs.command_output import read_as_event
from pair.jobs.tested_code import unsettled_in, with_tested_code
from pair.readers.cycles import Cycle, Watcher, files_run, may_keep_running
from pair.readers.programs import is_own
from pair.readers.read import INTERRUPTED
from pair.shells.running_panes import OutputSoFar
from pair.shells.scrollback import since_typed
from pair.shells.spool import CommandEnded
from pair.workspace.files import Files

_MOST_FOLLOWED = 64


@dataclass
class _Followed:
    """A command whose output is read while it runs, and its latest cycle."""

    watcher: Watcher
    last: Ran | None = None


class CommandTracker:
    def __init__(self, engine: Engine, live: Live) -> None:
        self._engine = engine
        self._live = live
        self._followed: dict[tuple[str, Path], _Followed] = {}
        # By shell, the command that began there in a project that is in use, and whose output has not been seen yet.
        self._just_begun: dict[str, tuple[str, Path]] = {}

    def started(self, shell: str, command: str, cwd: Path) -> None:
        self.gone(shell)
        self._followed.pop((command, cwd), None)
        # `pair run` announces the command that it wraps, and an editor is a client in its own right.
        if not is_own(command) and (project := self.project_of(cwd)):
            self._just_begun[shell] = command, cwd
            self._mark(project, shell, running=True)

    async def printed(self, output: OutputSoFar) -> None:
        """Store each cycle that has ended in the output of a command that is still running."""
        key = output.command, output.cwd
        has_past = key not in self._followed and key not in self._just_begun.values()
        self._just_begun = {shell: begun for shell, begun in self._just_begun.items() if begun != key}
        project = self.project_of(output.cwd) if may_keep_running(output.command) else None
        if project is None:
            self._followed.pop(key, None)
            return
        # Put last again, so that the one that has been silent longest makes room.
        followed = self._followed.pop(key) if key in self._followed else _Followed(Watcher(output.command))
        self._followed[key] = followed
        if len(self._followed) > _MOST_FOLLOWED:
            del self._followed[next(iter(self._followed))]
        root, private = self._live.projects[project].root, self._live.config.private

        def read() -> list[Ran | None]:
            text = since_typed(output.text, output.command) if output.in_shell else output.text
            cwd = Path(os.path.realpath(output.cwd))
            cycles = followed.watcher.new_cycles(text)
            if has_past:
                # The older ones came under an earlier daemon or between sessions, and would pass for news.
                cycles = list({cycle.task: cycle for cycle in cycles}.values())
            return [_read_cycle(project, root, cwd, output.command, cycle, private) for cycle in cycles]

        for ran in filter(None, await asyncio.to_thread(read)):
            followed.last = ran
            self._engine.handle(await self._with_code(replace(ran, hidden=output.hidden)))

    async def ended(self, run: CommandEnded, route: str, store: Callable[[Ran], object]) -> None:
        """Stored or not, the command no longer runs. One without an exit code is not stored.

        An agent's is, if its output tells how it went. So is its `pair run`, which a sandbox may have cut off.
        """
        try:
            is_work = run.command.strip() and (run.author or not is_own(run.command))
            project = self.project_of(run.cwd) if is_work else None
            if project and (run.exit is not None or run.author) and not await self._was_told_in_cycles(run):
                root, private = self._live.projects[project].root, self._live.config.private
                cwd = Path(os.path.realpath(run.cwd))
                ran = await asyncio.to_thread(
                    read_as_event, project, root, cwd, run.command, run.exit or 0, run.output, route, private
                )
                if run.exit is None and not (ran.reading.red or ran.reading.passed):
                    return
                if run.author:
                    code = int(ran.reading.red) if run.exit is None else run.exit
                    ran = replace(ran, exit=code, route="agent", author=run.author)
                store(await self._with_code(replace(ran, seconds=run.seconds, hidden=run.hidden, shell=run.shell)))
                self._mark(project, run.key, running=False)
        finally:
            self.gone(run.key)

    async def _was_told_in_cycles(self, run: CommandEnded) -> bool:
        """Whether a watcher's end adds nothing to its cycles. It does if the watcher itself failed after a green."""
        followed = self._followed.get((run.command, run.cwd))
        if followed is None or followed.last is None:
            return False
        if run.output:
            await self.printed(OutputSoFar(run.command, run.cwd, run.output, run.hidden, in_shell=False))
        return run.exit == 0 or run.exit in INTERRUPTED or followed.last.reading.red

    async def _with_code(self, ran: Ran) -> Ran:
        with self._engine.reading() as db:
            unsettled = unsettled_in(db, ran.project)
        files = Files(self._live.projects[ran.project].root, self._live.config.private, {})
        return await with_tested_code(ran, files, unsettled)

    def gone(self, shell: str) -> None:
        """Whatever that shell was running, it no longer holds a session."""
        self._just_begun.pop(shell, None)
        for project in [project for project, state in self._live.projects.items() if shell in state.running]:
            self._mark(project, shell, running=False)

    def _mark(self, project: int, shell: str, running: bool) -> None:
        self._engine.catch_up()
        if state := self._live.projects.get(project):
            (state.running.add if running else state.running.discard)(shell)
            # Only a session with no client is held by a command.
            if not self._live.attached(project):
                self._engine.handle(CommandRunning(project))

    def project_of(self, cwd: Path) -> int | None:
        """Among the projects in use. A folder in no repository belongs to the deepest of them that holds it."""
        location = locate(cwd, self._live.config.session_roots)
        if location is None:
            return None
        holding = [
            (len(state.root.parts), project)
            for project, state in self._live.projects.items()
            if state.root == location.root or (not location.marked and location.root.is_relative_to(state.root))
        ]
        # One in a submodule or a nested repository belongs to the project around that, unless it is open itself.
        holding = holding or [
            (len(state.root.parts), project)
            for project, state in self._live.projects.items()
            if location.root.is_relative_to(state.root) and is_nested(location.root, state.root)
        ]
        return max(holding)[1] if holding else None


def _read_cycle(
    project: int, root: Path, cwd: Path, command: str, cycle: Cycle, private: tuple[str, ...]
) -> Ran | None:
    """One cycle of a watcher as a run. None when neither the watcher nor any reader can tell how it went."""
    command = f"{command} [{cycle.task}]" if cycle.task else command
    ran = read_as_event(project, root, cwd, command, cycle.exit or 0, cycle.output, "watch", private)
    reading = replace(ran.reading, only_files=files_run(cycle.output))
    if cycle.exit is None and not (reading.red or reading.passed):
        return None
    return replace(ran, exit=int(reading.red), reading=reading)
