"""The daemon's life: listen, look around now and then, and leave when nothing needs it."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

import pair
from pair import __version__, paths
from pair.daemon import connection, lock
from pair.daemon.service import Service
from pair.models import database
from pair.models import integrity as soundness
from pair.privacy.masking import mask
from pair.shells.spool import Spool

log = logging.getLogger(__name__)

LINGER_SECONDS = 300.0
_LOG_BYTES = 1024 * 1024


class _MaskingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return mask(super().format(record))


class _PrivateLog(RotatingFileHandler):
    """The daemon keeps the user's umask, for the commands that it runs, so each new log is made private here."""

    def _open(self) -> TextIOWrapper:
        Path(self.baseFilename).touch(mode=0o600)
        return super()._open()


def start_log() -> None:
    """Only Pair's own loggers and asyncio's: a library's may carry a prompt."""
    handler = _PrivateLog(paths.log_file(), maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8", errors="replace")
    handler.setFormatter(_MaskingFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(logging.NullHandler())
    for name, level in (("pair", logging.INFO), ("asyncio", logging.WARNING), ("apscheduler", logging.ERROR)):
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).setLevel(level)


async def run(on_listening: Callable[[], None], linger_seconds: float = LINGER_SECONDS) -> None:
    """Serve until told to stop. The caller holds the lock, so a socket file that is there is stale."""
    loop, stopping, spool = asyncio.get_running_loop(), asyncio.Event(), Spool()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, stopping.set)
    async with contextlib.AsyncExitStack() as stack:
        soundness.check(paths.database_file())
        with database.explained(paths.database_file()):
            service = Service(paths.data_folder(), paths.config_file(), spool)
            stack.push_async_callback(service.close)
            service.start()
        spool.open()
        stack.callback(spool.close)
        listener = stack.enter_context(_listen())
        on_listening()
        log.info("Pair %s is listening", __version__)
        # What start-up built lives as long as the daemon, and a full collection of it would stall an event.
        gc.freeze()
        # An event needs the interpreter's lock dozens of times, and would wait 5 ms each time while a thread works.
        sys.setswitchinterval(0.0002)
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(_accept(listener, service)),
                group.create_task(_keep_watch(service, stopping, linger_seconds)),
            ]
            await stopping.wait()
            for task in tasks:
                task.cancel()
    log.info("Stopped")


@contextlib.contextmanager
def _listen() -> Iterator[socket.socket]:
    file = paths.socket_file()
    file.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(file))
        file.chmod(0o600)
        listener.listen(128)
        listener.setblocking(False)
        try:
            yield listener
        finally:
            if lock.holder() == os.getpid():
                file.unlink(missing_ok=True)


async def _accept(listener: socket.socket, service: Service) -> None:
    async with asyncio.TaskGroup() as group:
        while True:
            try:
                peer, _ = await asyncio.get_running_loop().sock_accept(listener)
            except OSError as error:
                log.warning("Cannot accept a client: %s", error)
                await asyncio.sleep(1)
            else:
                group.create_task(connection.serve(peer, service.gateway))


async def _keep_watch(service: Service, stopping: asyncio.Event, linger_seconds: float) -> None:
    """It also leaves when its lock is deleted, since no client could stop it then, and when its database is not to be
    written any more. The next daemon takes the file that is there then, or says why it will not. And it leaves when
    Pair is installed anew, even as the same version: what it has yet to import would not fit what it has."""
    needed_at, files = time.monotonic(), (paths.lock_file(), paths.database_file())
    inodes, installed = list(map(_inode, files)), _installed_at()
    while list(map(_inode, files)) == inodes and _installed_at() == installed:
        if service.engine.met_damage:
            with contextlib.suppress(OSError):
                soundness.suspect(paths.database_file())
            break
        await service.gateway.look()
        if service.live.clients or service.live.projects or service.runner.busy:
            needed_at = time.monotonic()
        elif time.monotonic() - needed_at >= linger_seconds:
            break
        await asyncio.sleep(service.poller.pause_seconds)
    stopping.set()


def _installed_at() -> int | None:
    try:
        return Path(pair.__file__).stat().st_mtime_ns
    except OSError:
        return None


def _inode(file: Path) -> int | None:
    try:
        return file.stat().st_ino
    except OSError:
        return None
