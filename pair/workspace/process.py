"""Running a program with a time limit, so that it and its children never outlive the wait."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import NamedTuple

_KEPT_BYTES = 16 * 1024 * 1024
# A child that left a background process holding its pipes has still ended.
_DRAIN_SECONDS = 1.0

Sink = Callable[[bytes], None]
# Changes to the daemon's environment. None unsets a variable.
Overrides = Mapping[str, str | None]


class Finished(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes


async def capture(
    argv: Sequence[str], cwd: Path | None, timeout_seconds: float, env: Overrides | None = None
) -> Finished:
    """Run `argv` and keep its output. Raises OSError when it cannot start, and TimeoutError when it is late."""
    stdout, stderr = bytearray(), bytearray()

    def into(kept: bytearray) -> Sink:
        return lambda chunk: kept.extend(chunk[: _KEPT_BYTES - len(kept)])

    code = await run(argv, cwd, timeout_seconds, into(stdout), into(stderr), env)
    return Finished(code, bytes(stdout), bytes(stderr))


async def run(
    argv: Sequence[str],
    cwd: Path | None,
    timeout_seconds: float,
    on_stdout: Sink,
    on_stderr: Sink | None = None,
    env: Overrides | None = None,
    on_start: Callable[[int], None] | None = None,
) -> int:
    """Run `argv` in a process group of its own, and return its exit code. Without `on_stderr` the streams are one."""
    loop = asyncio.get_running_loop()
    exited, drained = loop.create_future(), loop.create_future()

    class Listener(asyncio.SubprocessProtocol):
        def pipe_data_received(self, fd: int, data: bytes) -> None:
            (on_stderr if fd == 2 and on_stderr else on_stdout)(data)

        def process_exited(self) -> None:
            exited.set_result(None)

        def connection_lost(self, exc: Exception | None) -> None:
            drained.set_result(None)

    starting = asyncio.ensure_future(
        loop.subprocess_exec(
            Listener,
            *argv,
            cwd=cwd,
            env={name: value for name, value in {**os.environ, **(env or {})}.items() if value is not None},
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=PIPE if on_stderr else STDOUT,
            start_new_session=True,
        )
    )
    cancelled = None
    try:
        # Cancelled while it starts, asyncio would kill the leader alone and then wait for its children.
        transport, _ = await asyncio.shield(starting)
    except asyncio.CancelledError as error:
        cancelled, (transport, _) = error, await starting
    try:
        if cancelled:
            raise cancelled
        if on_start:
            on_start(transport.get_pid())
        if not (await asyncio.wait([exited], timeout=timeout_seconds))[0]:
            raise TimeoutError(f"{argv[0]} took more than {timeout_seconds:g} s")
        await asyncio.wait([drained], timeout=_DRAIN_SECONDS)
    finally:
        if not drained.done():
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(transport.get_pid(), signal.SIGKILL)
            await asyncio.wait([drained], timeout=_DRAIN_SECONDS)
        transport.close()
    code = transport.get_returncode() or 0
    return code if code >= 0 else 128 - code
