"""Running jobs, feeding their results back to the engine, and telling clients when their request is done."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy.exc import OperationalError

from pair.engine.effects import Start
from pair.engine.events import Event, ModelHeard
from pair.errors import PairError
from pair.llm.client import ModelClient
from pair.llm.errors import BadReplyError, ModelError

log = logging.getLogger(__name__)

_STORE_WAITS_SECONDS = (1, 5, 15)

# It takes the event and the id of the client that caused it.
Handle = Callable[[Event, int | None], object]


@dataclass(frozen=True)
class _World:
    models: ModelClient
    report: Callable[[Event], None]


@dataclass(frozen=True)
class _Owed:
    project: int | None
    lanes: set[str]
    settle: Callable[[], None]


class Runner:
    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._models = ModelClient()
        self._keyed: dict[str, asyncio.Task[None]] = {}
        # Also those that were cancelled and are still cleaning up.
        self._tasks: dict[asyncio.Task[None], Start] = {}
        self._owed: list[_Owed] = []

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def start(self, start: Start) -> None:
        self.cancel(start.key)
        task = asyncio.create_task(self._run(start), name=start.key)
        self._keyed[start.key], self._tasks[task] = task, start
        task.add_done_callback(self._forget)

    def cancel(self, key: str) -> None:
        task = self._keyed.pop(key, None)
        # A job's own result may cancel or replace it.
        if task and task is not asyncio.current_task():
            task.cancel()

    def when_done(self, project: int | None, lanes: set[str], settle: Callable[[], None]) -> None:
        """Call `settle` as soon as the project has no job in any of `lanes`."""
        self._owed.append(_Owed(project, lanes, settle))
        self._settle()

    async def drain(self) -> None:
        """Wait until no job is left, those that results start included."""
        while self._tasks:
            await asyncio.wait(list(self._tasks))
            await asyncio.sleep(0)

    async def close(self) -> None:
        self._owed.clear()
        for key in list(self._keyed):
            self.cancel(key)
        await self.drain()
        await self._models.close()

    async def _run(self, start: Start) -> None:
        def report(event: Event) -> None:
            self._handle(event, start.client)

        try:
            result = await start.job.run(_World(self._models, report))
            heard = ModelHeard(down=False) if start.job.calls_partner else None
        except PairError as error:
            log.warning("The job %s failed: %s", start.key, error)
            result = start.job.failed(str(error))
            down = isinstance(error, ModelError) and not isinstance(error, BadReplyError)
            heard = ModelHeard(down) if start.job.calls_partner else None
        except Exception:
            log.exception("The job %s raised", start.key)
            result, heard = start.job.failed("Pair hit a bug of its own, which is in its log."), None
        for event in filter(None, (heard, result)):
            await self._deliver(event, report)

    async def _deliver(self, event: Event, report: Callable[[Event], None]) -> None:
        for wait_seconds in (*_STORE_WAITS_SECONDS, None):
            try:
                report(event)
                return
            except Exception as error:
                log.exception("%s was rolled back", type(event).__name__)
                if wait_seconds is None or not isinstance(error, OperationalError):
                    return
            await asyncio.sleep(wait_seconds)

    def _forget(self, task: asyncio.Task[None]) -> None:
        start = self._tasks.pop(task)
        if self._keyed.get(start.key) is task:
            del self._keyed[start.key]
        self._settle()

    def _settle(self) -> None:
        running = {(start.project, start.job.lane) for start in self._tasks.values()}
        waiting, self._owed = self._owed, []
        for owed in waiting:
            if any((owed.project, lane) in running for lane in owed.lanes):
                self._owed.append(owed)
            else:
                owed.settle()
