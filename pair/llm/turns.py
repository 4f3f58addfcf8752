"""Whose turn it is at a model: what the user asked for goes ahead of what Pair wants for itself."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


class Turns:
    def __init__(self) -> None:
        self._asked = 0
        self._none_asked = asyncio.Event()
        self._unasked: dict[asyncio.Timeout, str] = {}

    async def asked(self, server: str, call: Callable[[], Awaitable[T]]) -> T:
        """Run `call` now. A local server answers one request at a time, so unasked calls there are broken off."""
        self._asked += 1
        self._none_asked.clear()
        for scope, its_server in self._unasked.items():
            if its_server == server and not scope.expired():
                scope.reschedule(asyncio.get_running_loop().time())
        try:
            return await call()
        finally:
            self._asked -= 1
            if not self._asked:
                self._none_asked.set()

    async def unasked(self, server: str, call: Callable[[], Awaitable[T]]) -> T:
        """Run `call` when nothing asked is running, and again from its start if it was broken off."""
        while True:
            while self._asked:
                await self._none_asked.wait()
            # A timeout serves as a cancel scope: it tells this cancellation from the caller's, within one task.
            scope = asyncio.timeout(None)
            try:
                async with scope:
                    self._unasked[scope] = server
                    return await call()
            except TimeoutError:
                if not scope.expired():
                    raise
            finally:
                self._unasked.pop(scope, None)
