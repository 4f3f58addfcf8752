"""An event loop with no threads and no waiting, and a wall clock that can jump."""

import asyncio
import math
import selectors
from datetime import UTC, datetime, timedelta


class Clock(asyncio.SelectorEventLoop):
    """Its own time is the time awake, as a monotonic clock's is. `shift` moves the wall clock."""

    def __init__(self, shift):
        self._shift = shift
        self._microseconds = 0
        super().__init__(_Skipper(self._skip))

    @property
    def now(self):
        return datetime.now(UTC)

    def time(self):
        return self._microseconds / 1e6

    def jump(self, seconds):
        """No timer notices."""
        self._shift(timedelta(seconds=seconds))

    def run_in_executor(self, executor, function, *arguments):
        done = self.create_future()
        try:
            done.set_result(function(*arguments))
        except Exception as error:
            done.set_exception(error)
        return done

    def call_soon_threadsafe(self, callback, *arguments, context=None):
        return self.call_soon(callback, *arguments, context=context)

    def _skip(self, seconds):
        step = math.ceil(seconds * 1e6)
        self._microseconds += step
        self._shift(timedelta(microseconds=step))


class _Skipper(selectors.SelectSelector):
    def __init__(self, skip):
        super().__init__()
        self._skip = skip

    def select(self, timeout=None):
        if timeout is None:
            raise RuntimeError("everything waits, and no timer is set")
        if timeout > 0:
            self._skip(timeout)
        return []
