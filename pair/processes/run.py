"""Running a program with a time limit, so that it and its children never outlive the wait, or the daemon."""

import asyncio
import errno
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import NamedTuple

from pair.processes import identity as owned
from pair.processes import orphan_guard as warden

_KEPT_BYTES = 16 * 1024 * 1024
# A child that left a background process holding its pipes has still ended.
_DRAIN_SECONDS = 1.0

Sink = Callable[[bytes], None]
# Changes to the base environment. None unsets a variable.
Overrides = Mapping[str, str | None]


# The environment of the user's editor or chat, for the job that runs in this context.
USER_ENVIRONMENT: ContextVar[Mapping[str, str] | None] = ContextVar("user_environment", default=None)


def base_environment() -> Mapping[str, str]:
    """What programs start with. One daemon serves all projects, so its own may have another's virtual environment."""
    return USER_ENVIRONMENT.get() or os.environ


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
) -> int:
    """Run `argv` in a session of its own, and return its exit code. Without `on_stderr` the streams are one."""
    loop = asyncio.get_running_loop()
    exited, drained = loop.create_future(), loop.create_future()

    class Listener(asyncio.SubprocessProtocol):
        def pipe_data_received(self, fd: int, data: bytes) -> None:
            (on_stderr if fd == 2 and on_stderr else on_stdout)(data)

        def process_exited(self) -> None:
            exited.set_result(None)

        def connection_lost(self, exc: Exception | None) -> None:
            drained.set_result(None)

    environment = {name: value for name, value in {**base_environment(), **(env or {})}.items() if value is not None}
    _check_program(argv[0], cwd, environment)
    command, to_warden = warden.enlisted(argv)
    starting = asyncio.ensure_future(
        loop.subprocess_exec(
            Listener,
            *command,
            cwd=cwd,
            env=environment,
            stdin=to_warden,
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
        if not (await asyncio.wait([exited], timeout=timeout_seconds))[0]:
            raise TimeoutError(f"{argv[0]} took more than {timeout_seconds:g} s")
        await asyncio.wait([drained], timeout=_DRAIN_SECONDS)
    finally:
        if not drained.done():
            owned.end_session(transport.get_pid())
        warden.release(transport.get_pid())
        if not drained.done():
            await asyncio.wait([drained], timeout=_DRAIN_SECONDS)
        transport.close()
    code = transport.get_returncode() or 0
    return code if code >= 0 else 128 - code


def _check_program(name: str, cwd: Path | None, environment: Mapping[str, str]) -> None:
    """A shell starts it, whose exit code for a missing program could not be told from the program's own."""
    folder = cwd or Path()
    # pathlib would take longer over PATH than git does to start.
    path = os.pathsep.join(os.path.join(folder, entry) for entry in os.get_exec_path(environment))  # noqa: PTH118
    if not shutil.which(os.path.join(folder, name) if os.sep in name else name, path=path):  # noqa: PTH118
        number = errno.EACCES if os.sep in name and (folder / name).exists() else errno.ENOENT
        raise OSError(number, os.strerror(number), name)
