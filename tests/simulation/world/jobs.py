"""The dice decide what becomes of each job: on time, late, hung, failed, twice, or after it was cancelled."""

import asyncio
from contextvars import ContextVar

from pair.errors import PairError
from pair.events import Ran
from pair.features.marks.handlers import MarksDue
from pair.llm.errors import ModelError
from tests.simulation.world.model import Model
from tests.simulation.world.stand_ins import STAND_INS

# These run their own code, on the simulated model, git and shell, and on real files and SQLite.
REAL = {
    *("Call", "AfterCommit", "Survey", "Gather", "WordNote", "RunOnSave"),
    *(
        "StreamAnswer",
        "AnswerFromRecall",
        "DrawContextCard",
        "Generate",
        "ReadyChange",
        "KeepFile",
        "UndoPieces",
    ),
    *("ScoreMoment", "WordMoment", "CheckWatcher", "ProposePlan", "CheckPlan", "RunRoutine"),
    *("Distil", "CheckAnswer", "TakeNotes"),
    *("LookAtTestedCode", "LookAtBranch", "StrikeCopies", "LookAtTests"),
}
HANG_SECONDS = 2 * 3600

running = ContextVar("the job whose code this is")


class Fated:
    """A job as the runner gets it."""

    def __init__(self, life, start):
        self._life, self._job, self._project = life, start.job, life.project(start.project)
        self._name, self._service = type(start.job).__name__, life.daemon.service
        self.lane, self.calls_partner, self.failed = start.job.lane, start.job.calls_partner, start.job.failed
        life.require(
            self._name in REAL or self._name in STAND_INS,
            "every job is simulated",
            f"{self._name} is in neither REAL nor STAND_INS",
        )

    async def run(self, world):
        if self._name == "AfterCommit" and not isinstance(self._job.event, MarksDue):
            # The status follows most steps and costs as much as they do. One that is late gives way to the next.
            await asyncio.sleep(0 if self._life.dice.random() < 0.05 else 2 * HANG_SECONDS)
            return await self._job.run(world)
        running.set(self._job)
        await asyncio.sleep(self._delay())
        if self._happens(0.06):
            self._life.log(f"{self._name} fails")
            raise (ModelError if self.calls_partner else PairError)("It went wrong.")
        seen = _World(Model(self._life, self._project), self._noting(world.report), world.ask)
        result = await (
            self._job.run(seen) if self._name in REAL else STAND_INS[self._name](self._life, self._job, seen)
        )
        try:
            await asyncio.sleep(self._delay())
        except asyncio.CancelledError:
            if result and self._happens(0.5):
                self._again(result, seen.report, "after it was cancelled")
            raise
        if result and self._happens(0.08):
            self._again(result, seen.report, "a second time")
        if isinstance(result, Ran):
            return seen.report(result)
        return result

    def _happens(self, chance):
        return self._life.dice.random() < chance * self._life.trouble

    def _delay(self):
        if self._happens(0.01):
            return self._life.dice.uniform(0, HANG_SECONDS)
        return self._life.dice.choice([2, 10, 40, 200] if self._happens(0.2) else [0, 0.01, 0.3])

    def _again(self, result, report, how):
        def deliver():
            # A result does not outlive its daemon.
            if self._life.daemon.service is self._service:
                self._life.log(f"{self._name} reports {how}")
                report(result)

        self._life.clock.call_later(self._life.dice.choice([0.001, 1, 30, 600]), deliver)

    def _noting(self, report):
        def noted(event):
            if not isinstance(event, Ran):
                return report(event)
            failing = {failure.name for failure in event.reading.failures}
            with self._life.diary.seeing(self._project, event.command, event.exit, failing):
                return report(event)

        return noted


class _World:
    def __init__(self, models, report, ask):
        self.models, self.report, self.ask = models, report, ask
