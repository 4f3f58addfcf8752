"""Telling the daemon that the user is at the keys: at once, then at most once a second, and once after the last."""

import asyncio
from collections.abc import Callable

from pair.wire import ToDaemon

_GAP_SECONDS = 1.0


class Activity:
    def __init__(self, tell: Callable[[ToDaemon], None]) -> None:
        self._tell = tell
        self._resting = False
        self._untold: str | None = None

    def note(self, kind: str) -> None:
        self._untold = kind
        if not self._resting:
            self._report()

    def forget(self) -> None:
        """Drop what is untold. After `/end`, the keys that typed it would otherwise open the next session."""
        self._untold = None

    def _report(self) -> None:
        self._resting = self._untold is not None
        if self._resting:
            self._tell({"type": "activity", "kind": self._untold})
            self._untold = None
            asyncio.get_running_loop().call_later(_GAP_SECONDS, self._report)
