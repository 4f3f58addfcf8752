"""The real daemon but for its socket, with a tap on each transaction, effect and log record."""

import logging
import sqlite3
import traceback
from dataclasses import replace
from unittest import mock

from pair import paths
from pair.daemon.service import Service
from pair.engine.loop import Engine
from pair.errors import PairError
from pair.jobs.runner import Runner
from pair.jobs.timers import HEARTBEAT_SECONDS
from pair.models.entry import connection_of
from pair.models.machine import Transition
from tests.simulation.world.jobs import Fated


class Daemon:
    def __init__(self, life, data):
        self._life, self._data = life, data
        self.config_file = data / "config.json"
        self.service = None
        self.rows = None
        self.refusals = 0

    def patches(self):
        take_turn, start, life = Engine._take_turn, Runner.start, self._life

        def step(*arguments):
            try:
                owed = take_turn(*arguments)
            except Exception as error:
                self.refusals += 1
                life.coverage.roll_back()
                life.require(isinstance(error, PairError), "no handler raises", traceback.format_exc(-6))
                raise
            life.stepped()
            return owed

        def start_fated(runner, effect):
            life.tell("started", life.project(effect.project), effect.job)
            start(runner, replace(effect, job=Fated(life, effect)))

        yield mock.patch.object(Engine, "_take_turn", step)
        yield mock.patch.object(Runner, "start", start_fated)
        for name in ("pair", "asyncio", "apscheduler"):
            yield mock.patch.multiple(logging.getLogger(name), handlers=[_Log(life)], propagate=False)

    def start(self):
        self.service = Service(self._data, self.config_file, on_stored=self._stored)
        # A connection of its own sees only what has been committed.
        self.rows = self.rows or sqlite3.connect(self._data / paths.DATABASE, isolation_level=None)
        with self.service.engine.reading() as db:
            connection_of(db).set_trace_callback(self._life.privacy.queried)
        self.service.start(heartbeat=False)

    async def die(self):
        service, self.service = self.service, None
        await service.close()

    def beat_soon(self):
        """The heartbeat would be most of a day's cost, so it beats only where it matters: after a jump of the clock."""

        def beat(service):
            if self.service is service:
                service._timers._scheduler.wakeup()

        self._life.clock.call_later(self._life.dice.uniform(0, HEARTBEAT_SECONDS), beat, self.service)

    def _stored(self, row):
        if isinstance(row, Transition):
            self._life.log(f"{row.machine} {row.row_id}: {row.source} → {row.dest}, by {row.trigger}")
            self._life.tell("moved", self._life.project(row.project_id), row)
        else:
            self._life.log(f"{row.speaker} ({row.kind}): {row.text!r}")
            self._life.tell("said", self._life.project(row.project_id), row)


class _Log(logging.Handler):
    def __init__(self, life):
        super().__init__()
        self._life = life

    def emit(self, record):
        is_fault = record.exc_info or record.levelno >= logging.ERROR
        self._life.require(not is_fault, "nothing is logged as a fault", self.format(record)[-2500:])
