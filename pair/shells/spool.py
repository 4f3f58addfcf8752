"""The private file that shell hooks append to, and that the daemon empties.

Hooks write only while the process named in `lease` is alive and `lease` is dated later than `commands`. The daemon
keeps that date a minute ahead. So a daemon that is frozen, or whose process id was reused, gets a minute of commands
and one more.
"""

import asyncio
import contextlib
import io
import logging
import os
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from pair import paths
from pair.shells import hooks, panes
from pair.shells.records import Pane, Reader, Record

log = logging.getLogger(__name__)

LEASE_SECONDS = 60
_RENEW_SECONDS = 15
# A shell may have opened the spool just before it was replaced, and write to it just after.
_STRAGGLER_SECONDS = 2
_READ_BYTES = 4 * 1024 * 1024
_RUNNING_SHELLS = 1000
# tmux may lag behind the shell, and a prompt may be slow to draw.
_CAPTURE_PAUSES_SECONDS = (0, 0.02, 0.05, 0.1, 0.3, 0.5)
# bash reads its history through one of these. The daemon makes them because a shell would apply the user's umask.
_SCRATCH_FILES = 16


@dataclass(frozen=True)
class CommandStarted:
    key: str
    command: str
    cwd: Path


@dataclass(frozen=True)
class CommandEnded:
    key: str
    command: str
    cwd: Path
    exit: int | None
    output: str | None
    seconds: float | None
    hidden: bool
    shell: str = ""
    # The coding agent that ran it.
    author: str = ""


@dataclass
class _Replaced:
    """A former spool file, which no longer has a name."""

    file: io.FileIO
    until: float
    unfinished: bytes = b""
    reader: Reader = field(default_factory=Reader)

    def read(self) -> list[Record]:
        *lines, unfinished = (self.unfinished + (self.file.read(_READ_BYTES) or b"")).split(b"\n")
        self.unfinished = unfinished[-_READ_BYTES:]
        return [record for line in lines if (record := self.reader.read(line))]


class Spool:
    def __init__(self) -> None:
        self._folder = paths.data_folder() / "spool"
        self._commands = self._folder / "commands"
        self._lease = self._folder / "lease"
        self._scratches = [self._folder / f"line.{number}" for number in range(_SCRATCH_FILES)]
        self._renewed: float | None = None
        self._replaced: list[_Replaced] = []
        self._batch: list[Record] = []
        self._running: dict[int, Record] = {}
        self._draining = asyncio.Lock()

    def open(self) -> None:
        """Let hooks write, starting from an empty spool. Does nothing when already open."""
        if self._renewed is None:
            hooks.write_files()
            self._lay_out()

    def close(self) -> None:
        """Stop hooks from writing, and throw away what was not drained."""
        self._renewed = None
        for file in (self._lease, self._commands, *self._scratches):
            with contextlib.suppress(OSError):
                file.unlink()
        for replaced in self._replaced:
            replaced.file.close()
        self._replaced, self._batch, self._running = [], [], {}

    @property
    def running(self) -> list[Record]:
        """The `start` of each command that had not ended at the last `drain`."""
        return list(self._running.values())

    async def drain(self) -> list[CommandStarted | CommandEnded]:
        """What the shells did since the last call, in order. Hooks fall silent a minute after the last call."""
        async with self._draining:
            # Asked before reading, so that the last record of a shell that has gone is among those read.
            gone = [pid for pid in self._running if not _alive(pid)]
            self._collect()
            if not (self._batch or gone):
                return []
            seen: dict[Record, panes.Seen] = {}
            tried: set[Record] = set()
            # Capturing one pane collects more records, which may come from another.
            for _ in range(3):
                ends = [r for r in self._batch if r.kind == "end" and r not in tried]
                tried.update(ends)
                for found in await asyncio.gather(*map(self._capture, {r.pane for r in ends if r.pane})):
                    seen = found | seen
            batch, self._batch = self._batch, []
            events = [event for record in batch for event in self._events(record, seen.get(record, panes.Seen()))]
            return events + [event for pid in gone for event in self._abandon(pid)]

    async def _capture(self, pane: Pane) -> dict[Record, panes.Seen]:
        def written_there() -> list[Record]:
            return [record for record in self._batch if record.pane == pane]

        for pause in _CAPTURE_PAUSES_SECONDS:
            await asyncio.sleep(pause)
            before = written_there()
            screen = await panes.look(pane)
            if screen is None:
                return {}
            self._collect()
            if before and written_there() == before and (found := panes.read(screen, before)) is not None:
                return found
        return dict.fromkeys(before, panes.Seen(hidden=bool(screen and screen.hidden)))

    def _events(self, record: Record, seen: panes.Seen) -> list[CommandStarted | CommandEnded]:
        key = _key(record.pid)
        if record.kind == "end":
            self._running.pop(record.pid, None)
            outcome = record.exit, seen.output, record.seconds, seen.hidden
            return [CommandEnded(key, record.command, record.cwd, *outcome, record.shell)]
        events = self._abandon(record.pid)
        if record.kind == "start" and len(self._running) < _RUNNING_SHELLS:
            self._running[record.pid] = record
            events.append(CommandStarted(key, record.command, record.cwd))
        return events

    def _abandon(self, pid: int) -> list[CommandStarted | CommandEnded]:
        start = self._running.pop(pid, None)
        return [CommandEnded(_key(pid), start.command, start.cwd, None, None, None, False)] if start else []

    def _collect(self) -> None:
        if self._renewed is None:
            return
        try:
            if self._commands.stat().st_size:
                self._replace()
            if abs(time.time() - self._renewed) > _RENEW_SECONDS:
                self._renew()
        except FileNotFoundError:
            # A data folder that was deleted stays deleted.
            if self._folder.parent.is_dir():
                self._lay_out()
        except OSError as error:
            log.warning("Cannot empty the spool: %s", error.strerror)
        for replaced in list(self._replaced):
            expired = time.monotonic() > replaced.until
            for record in replaced.read():
                self._add(record)
            if expired:
                replaced.file.close()
                self._replaced.remove(replaced)

    def _add(self, record: Record) -> None:
        """Queue a record. An `end` with no command takes that of its `start`, and is dropped if there was none."""
        if record.kind == "end" and not record.command:
            last = next((r for r in reversed(self._batch) if r.pid == record.pid), self._running.get(record.pid))
            if last is None or last.kind != "start":
                return
            record = replace(last, kind=record.kind, exit=record.exit, seconds=record.seconds)
        self._batch.append(record)

    def _replace(self) -> None:
        """Put an empty file in the spool's place. Truncating it instead would lose an append made meanwhile."""
        with contextlib.ExitStack() as on_error:
            file = on_error.enter_context(io.FileIO(self._commands))
            _put(self._commands, b"")
            on_error.pop_all()
        self._replaced.append(_Replaced(file, time.monotonic() + _STRAGGLER_SECONDS))
        for scratch in self._scratches:
            with contextlib.suppress(FileNotFoundError):
                if scratch.stat().st_size:
                    _put(scratch, b"")

    def _lay_out(self) -> None:
        paths.private_folder(self._folder)
        for scratch in self._scratches:
            _put(scratch, b"")
        _put(self._commands, b"")
        _put(self._lease, b"%d\n" % os.getpid())
        self._renew()

    def _renew(self) -> None:
        self._renewed = time.time()
        os.utime(self._lease, (self._renewed + LEASE_SECONDS,) * 2)


def _put(file: Path, content: bytes) -> None:
    fresh = file.with_name("fresh")
    fresh.touch(0o600)
    fresh.write_bytes(content)
    fresh.replace(file)


def _key(pid: int) -> str:
    return f"shell:{pid}"


def _alive(pid: int) -> bool:
    import psutil

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
