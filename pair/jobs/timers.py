"""Deadlines as APScheduler jobs. The rows are the truth: a job only wakes the engine, which looks at what is due."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from apscheduler.job import Job
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.date import DateTrigger
from apscheduler.triggers.interval import IntervalTrigger

# The scheduler sleeps on a clock that stops while the machine does, so something must wake it after a suspend.
HEARTBEAT_SECONDS = 30

Key = tuple[str, int]


class Timers:
    def __init__(self, deadlines: Mapping[Key, datetime], catch_up: Callable[[], object]) -> None:
        self._deadlines = deadlines
        self._catch_up = catch_up
        self._armed: dict[Key, tuple[datetime, Job]] = {}
        self._changed: dict[Key, None] = {}
        # The zone is explicit because a `TZ` such as `UTC+3` crashes the scheduler's own guess.
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})

    def start(self, heartbeat: bool) -> None:
        self._scheduler.start()
        if heartbeat:
            self._scheduler.add_job(self._beat, IntervalTrigger(seconds=HEARTBEAT_SECONDS, timezone=UTC))
        for key in self._deadlines:
            self.arm(key)

    def stop(self) -> None:
        self._armed.clear()
        self._changed.clear()
        self._scheduler.remove_all_jobs()
        self._scheduler.shutdown(wait=False)

    def arm(self, key: Key) -> None:
        """Follow a change of that deadline, once the event that changed it has been acknowledged."""
        if not self._changed:
            asyncio.get_running_loop().call_soon(self._follow_changes)
        self._changed[key] = None

    def _follow_changes(self) -> None:
        changed, self._changed = self._changed, {}
        for key in changed:
            self._follow(key)

    def _follow(self, key: Key) -> None:
        """A deadline that moved later keeps its job, which sets the next when it fires."""
        due, armed = self._deadlines.get(key), self._armed.get(key)
        if armed and due and armed[0] <= due:
            return
        if armed:
            del self._armed[key]
            with contextlib.suppress(JobLookupError):
                armed[1].remove()
        if due:
            job = self._scheduler.add_job(
                self._fire, DateTrigger(due, timezone=UTC), [key, due], name=f"{key[0]} {key[1]}"
            )
            self._armed[key] = due, job

    # Both are coroutines so that the scheduler runs them on the loop, not on a thread.

    async def _fire(self, key: Key, due: datetime) -> None:
        if key in self._armed and self._armed[key][0] == due:
            del self._armed[key]
            self._catch_up()
            self.arm(key)

    async def _beat(self) -> None:
        self._catch_up()
