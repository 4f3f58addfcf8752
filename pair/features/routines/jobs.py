"""Looking for routines in the stored runs, and running one."""

import asyncio
import time
from dataclasses import replace
from pathlib import Path

from pair.engine.effects import World
from pair.events import InSession
from pair.features.routines import sequences
from pair.features.routines.learning import new_sequence, recent_streaks, spelled
from pair.features.tasks.events import AboutTask, TaskFinished
from pair.features.tasks.jobs import TaskJob
from pair.jobs.command_output import read_as_event
from pair.models import database
from pair.processes.command_line import shell
from pair.processes.identity import end_marked
from pair.readers.scope import Invocation

ROUTINE_SECONDS = 3600
_OF_ROUTINE = "PAIR_ROUTINE"


class RunsMined(InSession):
    found: sequences.Recurring | None
    # The commands that could complete a sequence in this session.
    awaited: frozenset[Invocation]


def mine_runs(file: Path, project: int, session: int, is_over: bool) -> RunsMined:
    """Look for a new routine in the runs that the database `file` holds."""
    with database.reading(file) as db:
        streaks = recent_streaks(db, project)
        found = new_sequence(db, project, streaks, None if is_over else session)
    return RunsMined(project, session, found, sequences.awaited(streaks, session))


def end_leftovers(mark: str) -> None:
    """End what a run's steps left running, such as a server for a later step to stop."""
    end_marked(_OF_ROUTINE, mark)


class RunRoutine(TaskJob):
    root: Path
    steps: list[Invocation]
    # For each step, the shell that it was typed in.
    shells: list[str]
    private: tuple[str, ...]
    # It is in the environment of all that the run starts.
    mark: str

    async def run(self, world: World) -> AboutTask:
        try:
            return await self._run_steps(world)
        except asyncio.CancelledError:
            await asyncio.to_thread(end_leftovers, self.mark)
            raise

    async def _run_steps(self, world: World) -> AboutTask:
        lines: list[str] = []
        for number, (step, typed_in) in enumerate(zip(self.steps, self.shells, strict=True), 1):
            where, cwd, began = f"step {number} of {len(self.steps)}", self.root / step.folder, time.monotonic()
            self.progress(world, f"{where}, {spelled(step)}", "\n".join(lines))
            code, output = await shell(step.command, cwd, ROUTINE_SECONDS, {_OF_ROUTINE: self.mark}, typed_in)
            if code is None:
                return self.failed(f"It ran out of time at {where}, {spelled(step)}.")
            ran = await asyncio.to_thread(
                read_as_event, self.project, self.root, cwd, step.command, code, output, "routine", self.private
            )
            world.report(replace(ran, seconds=time.monotonic() - began))
            # Red output stops it even where a pipe hid the exit code.
            if code or ran.reading.red:
                after = [*(f"· {spelled(rest)} did not run" for rest in self.steps[number:]), ran.reading.excerpt]
                why = f"{ran.reading.failures[0].name} fails" if ran.reading.failures else f"exit {code}"
                result = f"It stopped at {where}, {spelled(step)}: {why}."
                evidence, detail = "\n".join([*lines, f"✗ {spelled(step)}", *after]).strip(), "\n".join(lines + after)
                place = next(iter(ran.reading.places), None)
                return TaskFinished(self.project, self.task, False, result, evidence, place, detail=detail)
            lines.append(f"✓ {spelled(step)}")
        result = f"All {len(lines)} steps passed." if lines[1:] else "Its one step passed."
        return TaskFinished(self.project, self.task, True, result, "\n".join(lines))
