"""An event loop on virtual time: where it would sleep, it moves the clocks instead."""

import asyncio
import math
import selectors
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

_TICK = timedelta(microseconds=1)


class VirtualLoop(asyncio.SelectorEventLoop):
    """An event loop that skips its waits within `pass_time`, while no job is busy. `shift` moves the wall clock."""

    def __init__(self, shift: Callable[[timedelta], None]) -> None:
        self._shift = shift
        self._seconds = 0.0
        self._may_skip: Callable[[], bool] = lambda: False
        super().__init__(_Selector(self._wait))

    def time(self) -> float:
        return self._seconds

    async def pass_time(self, until: datetime, is_busy: Callable[[], bool]) -> None:
        self._may_skip = lambda: not is_busy() and datetime.now(UTC) < until
        try:
            while (left := (until - datetime.now(UTC)).total_seconds()) > 0:  # noqa: ASYNC110 - a held clock wakes it early
                await asyncio.sleep(left)
        finally:
            self._may_skip = lambda: False

    def suspend(self, until: datetime) -> None:
        """Move the wall clock on without any timer noticing, as closing a laptop does."""
        self._shift(until - datetime.now(UTC))

    def _wait(self, select: "_Select", timeout: float | None) -> "_Ready":
        # asyncio fires a timer only once it is past. Months in, a float is too coarse for asyncio's own allowance.
        self._seconds = math.nextafter(self._seconds, math.inf)
        if timeout and self._may_skip():
            if not (ready := select(0)):
                step = max(timedelta(seconds=timeout), _TICK)
                self._seconds += max(timeout, step.total_seconds())
                self._shift(step)
            return ready
        # The wall clock is held, but the loop's runs, so that a model's or git's time limit still ends a wait.
        began = time.perf_counter()
        ready = select(timeout)
        self._seconds += time.perf_counter() - began if timeout != 0 else 0
        return ready


_Ready = list[tuple[selectors.SelectorKey, int]]
_Select = Callable[[float | None], _Ready]


class _Selector(selectors.DefaultSelector):
    def __init__(self, wait: Callable[[_Select, float | None], _Ready]) -> None:
        super().__init__()
        self._wait = wait

    def select(self, timeout: float | None = None) -> _Ready:
        return self._wait(super().select, timeout)
