"""Polling what no client reports: the config file, the shell hook's spool, and the files that features watch."""

import logging
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pair import config, events
from pair.daemon import last_good
from pair.daemon.command_tracker import CommandTracker
from pair.engine.live import Live
from pair.engine.loop import Engine
from pair.errors import PairError
from pair.models.database import is_storage_fault
from pair.shells.running_panes import RunningPanes
from pair.shells.spool import CommandEnded, CommandStarted, Spool

log = logging.getLogger(__name__)

_SHELLS_BUSY_SECONDS = 60

# A file's inode, time and size, or None if it does not exist.
Stamp = tuple[int, int, int] | None


class Poller:
    def __init__(
        self,
        engine: Engine,
        live: Live,
        tracker: CommandTracker,
        config_file: Path,
        fallback: Path,
        spool: Spool | None,
    ) -> None:
        self._engine = engine
        self._live = live
        self._tracker = tracker
        self._config_file = config_file
        self._last_good = fallback
        self._spool = spool
        self._panes = RunningPanes()
        self._shells_busy_until = 0.0
        self._has_read_config = False
        self._config_stamp: Stamp = None
        self._stamps: dict[tuple[events.Event, str], Stamp] = {}

    @property
    def pause_seconds(self) -> float:
        """Waking is most of what an idle daemon costs, so it looks less often while no shell is in use."""
        if self._panes.is_following:
            return 0.4
        return 0.5 if time.monotonic() < self._shells_busy_until else 1.0

    async def look(self) -> None:
        """A few calls of `stat` when nothing has changed."""
        if self.read_config():
            self._engine.handle(events.ConfigChanged())
        if self._spool:
            await self._pass_on(await self._spool.drain())
            for output in await self._panes.changed(self._spool.running):
                await self._tracker.printed(output)
        self._poll_sources()

    async def _pass_on(self, records: Sequence[CommandStarted | CommandEnded]) -> None:
        """Store the shells' commands. They are out of the spool already, so one that fails must not stop the rest."""
        fault = None
        for record in records:
            self._shells_busy_until = time.monotonic() + _SHELLS_BUSY_SECONDS
            try:
                if isinstance(record, CommandStarted):
                    self._tracker.started(record.key, record.command, record.cwd)
                # Each would wait for the lock in its turn, while no client is answered.
                elif fault:
                    self._tracker.gone(record.key)
                else:
                    await self._tracker.ended(record, "hook", self._engine.handle)
            except Exception as error:
                if is_storage_fault(error):
                    fault = error
                else:
                    log.exception("A shell's command was rolled back")
        if fault:
            raise fault

    def read_config(self) -> bool:
        """Read the file if it has changed. A broken one leaves the last good config, also over a restart."""
        stamp, is_first = _stamp(self._config_file), not self._has_read_config
        if stamp == self._config_stamp and not is_first:
            return False
        self._config_stamp, self._has_read_config = stamp, True
        try:
            self._live.config, self._live.config_problems = config.load(self._config_file)
        except PairError as error:
            self._live.config_problems = [f"{error} Pair keeps the last good config."]
            if is_first:
                with suppress(PairError):
                    self._live.config = config.load(self._last_good).config
        else:
            # Falling back to the defaults instead would drop the `private` patterns.
            last_good.keep(self._live.config, self._last_good)
        return True

    def _poll_sources(self) -> None:
        watches = [
            watch for feature in self._live.features for source in feature.sources for watch in source(self._live)
        ]
        before, self._stamps = (
            self._stamps,
            {(watch.event, path): _stamp(path) for watch in watches for path in watch.paths},
        )
        for watch in watches:
            for path in watch.paths:
                now = self._stamps[watch.event, path]
                if before.get((watch.event, path), None if watch.fires_when_new else now) != now:
                    self._engine.handle(watch.event)
                    break


def _stamp(file: Path | str) -> Stamp:
    try:
        found = os.stat(file)  # noqa: PTH116 - making a Path costs more than the call
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size
