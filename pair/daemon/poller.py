"""Looking at what no client reports: the config file, git's HEAD, the shell hook's spool, and watched files."""

import logging
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pair import config, events
from pair.daemon import last_good
from pair.daemon.command_tracker import CommandTracker, Ending
from pair.engine.live import Live
from pair.engine.loop import Engine
from pair.errors import PairError
from pair.git.project import repository_of
from pair.models.database import is_storage_fault
from pair.shells.spool import CommandEnded, CommandStarted, Spool

log = logging.getLogger(__name__)

_SHELLS_BUSY_SECONDS = 60
_GIT_FILES = ("HEAD", "logs/HEAD", "reftable/tables.list", "index")

Stamp = tuple[tuple[int, int, int] | None, ...]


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
        self._shells_busy_until = 0.0
        self._config_stamp: Stamp = ()
        self._heads: dict[int, tuple[list[Path], Stamp]] = {}
        self._watched: dict[str, Stamp] = {}

    @property
    def pause_seconds(self) -> float:
        """Waking is most of what an idle daemon costs, so it looks less often while no shell is in use."""
        return 0.5 if time.monotonic() < self._shells_busy_until else 1.0

    async def look(self) -> None:
        """A few calls of `stat` when nothing has changed."""
        if self.read_config():
            self._engine.handle(events.ConfigChanged())
        if self._spool:
            await self._pass_on(await self._spool.drain())
        self._look_at_heads()
        self._look_at_watched()

    async def _pass_on(self, records: Sequence[CommandStarted | CommandEnded]) -> None:
        """They are out of the spool, so one that fails must not take the others with it."""
        fault = None
        for record in records:
            self._shells_busy_until = time.monotonic() + _SHELLS_BUSY_SECONDS
            try:
                if isinstance(record, CommandStarted):
                    self._tracker.started(record.key, record.command, record.cwd)
                # Each would wait for the lock in its turn, while no client is answered.
                elif record.exit is None or fault:
                    self._tracker.gone(record.key)
                else:
                    ending = Ending(
                        record.command,
                        record.cwd,
                        record.exit,
                        record.output,
                        "hook",
                        record.seconds,
                        record.hidden,
                        record.shell,
                    )
                    await self._tracker.ended(record.key, ending, self._engine.handle)
            except Exception as error:
                if is_storage_fault(error):
                    fault = error
                else:
                    log.exception("A shell's command was rolled back")
        if fault:
            raise fault

    def read_config(self) -> bool:
        """Read the file if it has changed. A broken one leaves the last good config, also over a restart."""
        before, self._config_stamp = self._config_stamp, _stamp([self._config_file])
        if before == self._config_stamp:
            return False
        try:
            self._live.config, self._live.config_problems = config.load(self._config_file)
        except PairError as error:
            self._live.config_problems = [f"{error} Pair keeps the last good config."]
            with suppress(PairError):
                self._live.config = self._live.config if before else config.load(self._last_good).config
        else:
            # Falling back to the defaults instead would drop the `private` patterns.
            last_good.keep(self._live.config, self._last_good)
        return True

    def _look_at_heads(self) -> None:
        before, self._heads = self._heads, {}
        for project, desk in list(self._live.projects.items()):
            files, stamp = before.get(project, ([], ()))
            if not any(stamp) and (repository := repository_of(desk.root)):
                files = [repository.git_folder / name for name in _GIT_FILES]
            self._heads[project] = files, _stamp(files)
            if self._heads[project][1] != stamp:
                self._engine.handle(events.RepositoryMoved(project))

    def _look_at_watched(self) -> None:
        """A path that is new to the list has just been read by whoever put it there."""
        before, watched = self._watched, dict(self._live.watched)
        self._watched = {path: _stamp([path]) for paths in watched.values() for path in paths}
        for event, paths in watched.items():
            if any(before.get(path, self._watched[path]) != self._watched[path] for path in paths):
                self._engine.handle(event)


def _stamp(files: Sequence[Path | str]) -> Stamp:
    def of(file: Path | str) -> tuple[int, int, int] | None:
        try:
            found = os.stat(file)  # noqa: PTH116 - making a Path costs more than the call
        except OSError:
            return None
        return found.st_ino, found.st_mtime_ns, found.st_size

    return tuple(map(of, files))
