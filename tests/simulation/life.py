"""One seed: a user, their projects and a new database, for a few working days."""

import asyncio
import os
import random
import tempfile
import time
import traceback
from collections import deque
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import time_machine

from tests.simulation.coverage import Coverage
from tests.simulation.diary import Diary
from tests.simulation.invariants.agents import Agents
from tests.simulation.invariants.authority import Authority
from tests.simulation.invariants.caches import Caches
from tests.simulation.invariants.forgetting import Forgetting
from tests.simulation.invariants.notes import Notes
from tests.simulation.invariants.plans import Plans
from tests.simulation.invariants.privacy import Privacy
from tests.simulation.invariants.remarks import Remarks
from tests.simulation.invariants.runs import Runs
from tests.simulation.invariants.sessions import Sessions
from tests.simulation.invariants.waiting import Waiting
from tests.simulation.user.days import live
from tests.simulation.world import programs
from tests.simulation.world.clock import Clock
from tests.simulation.world.daemon import Daemon
from tests.simulation.world.project import Project

DAYS = 8
# A life may cross the end of summer time in any of these.
_BEGINNINGS = datetime(2026, 10, 20, tzinfo=UTC), datetime(2026, 10, 29, tzinfo=UTC)
_ZONES = "UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata", "UTC+3"
_STEPS_SHOWN = 40
_MOST_STEPS_A_DAY = 1500


class Failure(NamedTuple):
    invariant: str
    report: str


class Life:
    """`interests` names the habits that the user has, in place of the dice's choice. `busy` makes each day long."""

    def __init__(self, seed, days=DAYS, interests=None, busy=False, shown=_STEPS_SHOWN):
        self.seed, self.length, self.interests, self.busy = seed, days, interests, busy
        self.dice = random.Random(seed)
        self.days = self.calendar_days = self.deeds = self.steps = 0
        self.failure = None
        self.story = deque(maxlen=shown)
        # How often jobs go wrong, as a multiple of the usual.
        self.trouble = self.dice.choice([0, 1, 1, 3])
        self.model_can_score, self.model_is_down = self.dice.random() < 0.8, False
        self.calendar = []
        self.next_step = asyncio.Event()
        self.diary, self.coverage, self.privacy = Diary(self), Coverage(), Privacy(self)
        kinds = Sessions, Notes, Plans, Remarks, Authority, Waiting, Caches, Agents, Runs, Forgetting
        self._invariants = [self.privacy, *(kind(self) for kind in kinds)]

    def run(self, script=live):
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pair-life-"))).resolve()
            stack.callback(time.tzset)
            stack.enter_context(mock.patch.dict(os.environ, TZ=self.dice.choice(_ZONES)))
            time.tzset()
            self.clock = Clock(
                stack.enter_context(time_machine.travel(self.dice.choice(_BEGINNINGS).timestamp(), tick=False)).shift
            )
            self.projects, self.daemon = self._make_projects(), Daemon(self, self.folder / "data")
            for patch in (*programs.patches(self), *self.daemon.patches(), *self.coverage.patches()):
                stack.enter_context(patch)
            try:
                self.clock.run_until_complete(self._live(script))
            finally:
                self.clock.close()
        return self

    async def _live(self, script):
        self._living = asyncio.create_task(script(self))
        try:
            await self._living
        except asyncio.CancelledError:
            assert self.failure
        except Exception:
            self.require(False, "the simulator itself runs", traceback.format_exc(-8))
        finally:
            if self.daemon.service:
                await self.daemon.die()
            left = asyncio.all_tasks() - {asyncio.current_task()}
            for task in left:
                task.cancel()
            await asyncio.gather(*left, return_exceptions=True)
            if self.daemon.rows:
                self.daemon.rows.close()

    def _make_projects(self):
        first = Project(self.folder / "hookd", "zebra", self.dice.choice(["main", "fix/retry-zebra"]))
        others = [
            Project(self.folder / "cart", "walrus", self.dice.choice(["main", "fix/retry-walrus"])),
            Project(self.folder / "hookd-next", "zebra", "next", main=first),
        ]
        return [first, *others[: self.dice.choice([0, 1, 1, 2])]]

    def project(self, number):
        if not any(project.id == number for project in self.projects):
            numbers = dict(self.rows("SELECT root, id FROM project"))
            for project in self.projects:
                project.id = numbers.get(str(project.root))
        return next(project for project in self.projects if project.id == number)

    def rows(self, query, *values):
        return self.daemon.rows.execute(query, values).fetchall()

    def value(self, query, *values):
        found = self.daemon.rows.execute(query, values).fetchall()
        return found[0][0] if found else None

    def live_session(self, project):
        return self.value(
            "SELECT id FROM session WHERE project_id = ? AND state IN ('open', 'active', 'idle')", project.id
        )

    def log(self, line):
        self.story.append((self.clock.now, line))

    def stepped(self):
        self.steps += 1
        self.coverage.commit()
        if self.steps > _MOST_STEPS_A_DAY * (self.days + 1):
            self.require(False, "nothing waits for ever", "Pair goes round in circles")
            self._living.cancel()
        self.tell("stepped")
        self.next_step.set()

    def tell(self, what, *details):
        """It never raises, since it is called from inside Pair, which would take the error for its own."""
        for invariant in self._invariants:
            try:
                if hear := getattr(invariant, what, None):
                    hear(*details)
            except Exception:
                self.require(False, "the simulator itself runs", traceback.format_exc(-4))

    def require(self, holds, invariant, detail):
        if holds or self.failure:
            return
        story = [f"  {at.astimezone():%m-%d %H:%M:%S.%f}"[:-3] + f" {line[:240]}" for at, line in self.story]
        chosen = "".join(f" --interest {name}" for name in self.interests or ()) + " --busy" * self.busy
        command = f"python -m tests.simulation --seed {self.seed} --days {min(self.days + 1, self.length)}{chosen}"
        heading = f"Seed {self.seed}, day {self.days + 1}, step {self.steps} breaks `{invariant}`: {detail}"
        self.failure = Failure(
            invariant, "\n".join([heading, "The last steps:", *story, f"To see it again: {command}"])
        )
