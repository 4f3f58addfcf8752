"""Running jobs, feeding their results back to the engine, and telling clients when their request is done."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

from pair.engine.effects import Start
from pair.errors import PairError
from pair.events import Event, InProject, ModelHeard
from pair.llm.client import ModelClient
from pair.llm.errors import BadReplyError, ModelError
from pair.llm.usage import ON_USAGE, Usage
from pair.models.database import is_storage_fault, log_failure
from pair.processes.run import USER_ENVIRONMENT

log = logging.getLogger(__name__)

T = TypeVar("T")

_STORE_WAITS_SECONDS = (1, 5, 15)

# It takes the event and the id of the client that caused it.
Handle = Callable[[Event, int | None], object]


class ModelUsed(InProject):
    """A job's request to a model has ended."""

    job_class: str
    usage: Usage


@dataclass(frozen=True)
class _World:
    models: ModelClient
    report: Callable[[Event], None]
    wait: Callable[[Callable[[], None], "_Wait"], Awaitable[Any]]

    async def ask(self, event: Event, reply: type[T], *, of_user: bool = False) -> T:
        wait = _Wait(reply, of_user, asyncio.get_running_loop().create_future())
        return cast(T, await self.wait(lambda: self.report(event), wait))


@dataclass(frozen=True)
class _Wait:
    reply: type
    of_user: bool
    future: asyncio.Future[object]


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
        self._waits: dict[str, _Wait] = {}
        self._changed = asyncio.Event()
        self._is_closing = False

    @property
    def busy(self) -> bool:
        return bool(self._working())

    def start(self, start: Start) -> None:
        # A timer that was already due may still fire. The next daemon takes up the work, as after a kill.
        if self._is_closing:
            return
        self.cancel(start.key)
        task = asyncio.create_task(self._run(start), name=start.key)
        self._keyed[start.key], self._tasks[task] = task, start
        task.add_done_callback(self._forget)

    def cancel(self, key: str) -> None:
        task = self._keyed.pop(key, None)
        # A job's own result may cancel or replace it.
        if task and task is not asyncio.current_task():
            task.cancel()

    def resume(self, key: str, reply: object) -> None:
        wait = self._waits.get(key)
        if wait and isinstance(reply, wait.reply) and not wait.future.done():
            wait.future.set_result(reply)

    def when_done(self, project: int | None, lanes: set[str], settle: Callable[[], None]) -> None:
        """Call `settle` as soon as the project has no job in any of `lanes`."""
        self._owed.append(_Owed(project, lanes, settle))
        self._settle()

    async def drain(self, lane: str | None = None) -> None:
        """Wait until no job is at work, or none of `lane`, those that results start included."""
        while self.busy and (lane is None or any(start.job.lane == lane for start in self._tasks.values())):
            self._changed.clear()
            await self._changed.wait()
            await asyncio.sleep(0)

    async def close(self) -> None:
        self._is_closing = True
        self._owed.clear()
        for key in list(self._keyed):
            self.cancel(key)
        await self.drain()
        await self._models.close()

    async def _run(self, start: Start) -> None:
        def report(event: Event) -> None:
            self._handle(event, start.client)

        USER_ENVIRONMENT.set(start.environment)
        ON_USAGE.set(partial(self._report_usage, start))

        try:
            result = await start.job.run(_World(self._models, report, partial(self._wait, start.key)))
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

    def _report_usage(self, start: Start, usage: Usage) -> None:
        """A count that cannot be stored must not cost the job its reply."""
        try:
            if not self._is_closing:
                self._handle(ModelUsed(start.project, type(start.job).__name__, usage), None)
        except Exception as error:
            log_failure(log, f"The usage of {start.key} was not stored", error)

    async def _wait(self, key: str, ask: Callable[[], None], wait: _Wait) -> object:
        self._waits[key] = wait
        try:
            ask()
            self._settle()
            return await wait.future
        finally:
            if self._waits.get(key) is wait:
                del self._waits[key]

    def _working(self) -> list[Start]:
        """The jobs, but for those that wait for the user."""
        idle = {self._keyed.get(key) for key, wait in self._waits.items() if wait.of_user and not wait.future.done()}
        return [start for task, start in self._tasks.items() if task not in idle]

    async def _deliver(self, event: Event, report: Callable[[Event], None]) -> None:
        for wait_seconds in (*_STORE_WAITS_SECONDS, None):
            try:
                report(event)
                return
            except Exception as error:
                log_failure(log, f"{type(event).__name__} was rolled back", error)
                if wait_seconds is None or not is_storage_fault(error):
                    return
            await asyncio.sleep(wait_seconds)

    def _forget(self, task: asyncio.Task[None]) -> None:
        start = self._tasks.pop(task)
        if self._keyed.get(start.key) is task:
            del self._keyed[start.key]
        self._settle()

    def _settle(self) -> None:
        self._changed.set()
        running = {(start.project, start.job.lane) for start in self._working()}
        waiting, self._owed = self._owed, []
        for owed in waiting:
            if any((owed.project, lane) in running for lane in owed.lanes):
                self._owed.append(owed)
            else:
                owed.settle()
