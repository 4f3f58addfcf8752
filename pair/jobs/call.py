"""The job for slow work that is a single function."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import cast

from pair.engine.effects import Job, World
from pair.events import Event


class Call(Job):
    """Calls `work`, on a thread unless it is async, and reports the event that it returns.

    Bind its arguments with `functools.partial`, to plain values: rows must not leave their transaction.
    """

    work: Callable[[], Event | None] | Callable[[], Awaitable[Event | None]]
    lane: str | None = None
    # Given the reason why `work` raised, makes the event to report instead.
    on_failure: Callable[[str], Event | None] = lambda reason: None

    async def run(self, world: World) -> Event | None:
        if inspect.iscoroutinefunction(self.work):
            return cast(Event | None, await self.work())
        return cast(Event | None, await asyncio.to_thread(self.work))

    def failed(self, reason: str) -> Event | None:
        return self.on_failure(reason)
