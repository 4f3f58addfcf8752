"""Looking at the tmux panes in which a command is still running, but only at those that have printed lately."""

import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pair.readers.cycles import may_keep_running
from pair.shells import panes
from pair.shells.records import Record

_ROWS = 1000
# Linux moves a terminal's time of last writing only every eight seconds.
_LATELY_SECONDS = 10


@dataclass(frozen=True)
class OutputSoFar:
    """The end of what a running command has printed. `in_shell` says that earlier commands may be above it."""

    command: str
    cwd: Path
    text: str
    hidden: bool
    in_shell: bool


class RunningPanes:
    def __init__(self) -> None:
        # What each running command's pane last held. None if it cannot be read.
        self._screens: dict[Record, panes.Screen | None] = {}

    @property
    def is_following(self) -> bool:
        return any(self._screens.values())

    async def changed(self, running: Iterable[Record]) -> list[OutputSoFar]:
        """The output of those `running` commands whose pane has changed since the last call."""
        before, self._screens, changed = self._screens, {}, []
        for record in [record for record in running if may_keep_running(record.command)]:
            screen = old = before.get(record)
            if record.pane and (record not in before or (old and _has_printed_lately(old.terminal))):
                screen = await panes.look(record.pane, _ROWS) or old
            self._screens[record] = screen = screen if screen and panes.is_in(screen, record) else None
            if screen and not screen.full_screen and (old is None or screen.lines != old.lines):
                changed.append(OutputSoFar(record.command, record.cwd, "\n".join(screen.lines), screen.hidden, True))
        return changed


def _has_printed_lately(terminal: str) -> bool:
    try:
        return time.time() - os.stat(terminal).st_mtime < _LATELY_SECONDS  # noqa: PTH116 - a Path costs more
    except OSError:
        return False
