"""Running a program with a time limit, so that it and its children never outlive the wait, or the daemon."""

import asyncio
import errno
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import IO, NamedTuple, TypeVar

from pair.processes import identity, orphan_guard

_KEPT_BYTES = 16 * 1024 * 1024
_CHUNK_BYTES = 64 * 1024
# A child that left a background process holding its pipes has still ended.
_DRAIN_SECONDS = 1.0

# Git sets these for its editor and its hooks, which may have started Pair. They tie a program to that repository.
_SET_BY_GIT = re.compile(
    r"GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|INDEX_FILE|PREFIX|OBJECT_DIRECTORY|CONFIG_PARAMETERS|REFLOG_ACTION"
    r"|AUTHOR_(NAME|EMAIL|DATE))"
)

Value = TypeVar("Value", bound=str | None)
Sink = Callable[[bytes], None]
# Changes to the base environment. None unsets a variable.
Overrides = Mapping[str, str | None]


# The environment of the user's editor or chat, for the job that runs in this context.
USER_ENVIRONMENT: ContextVar[Mapping[str, str] | None] = ContextVar("user_environment", default=None)


def base_environment() -> Mapping[str, str]:
    """What programs start with. One daemon serves all projects, so its own may have another's virtual environment."""
    return inheritable(USER_ENVIRONMENT.get() or os.environ)


def inheritable(environment: Mapping[str, Value]) -> dict[str, Value]:
    """`environment` without git's ties to one repository, and without what the system would refuse as a variable."""
    return {
        name: value
        for name, value in environment.items()
        if name and "=" not in name and "\0" not in f"{name}{value}" and not _SET_BY_GIT.fullmatch(name)
    }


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


def capture_blocking(
    argv: Sequence[str], cwd: Path | None, timeout_seconds: float, env: Overrides | None = None, stdin: bytes = b""
) -> Finished:
    """As `capture`, outside the event loop, for a program that answers at once and starts nothing that stays."""
    try:
        ran = subprocess.run(
            argv, cwd=cwd, env=_environment(env), input=stdin, capture_output=True, timeout=timeout_seconds
        )
    except subprocess.TimeoutExpired as error:
        raise TimeoutError(f"{argv[0]} took more than {timeout_seconds:g} s") from error
    return Finished(ran.returncode, ran.stdout, ran.stderr)


async def run(
    argv: Sequence[str],
    cwd: Path | None,
    timeout_seconds: float,
    on_stdout: Sink,
    on_stderr: Sink | None = None,
    env: Overrides | None = None,
) -> int:
    """Run `argv` in a session of its own, and return its exit code. Without `on_stderr` the streams are one."""
    environment = _environment(env)
    _check_program(argv[0], cwd, environment)
    command, to_warden = orphan_guard.enlisted(argv)
    # Not asyncio's own subprocess: a loop that ends while one of those is starting waits for it for ever.
    process = subprocess.Popen(  # noqa: ASYNC220
        command,
        cwd=cwd,
        env=environment,
        stdin=to_warden,
        stdout=PIPE,
        stderr=PIPE if on_stderr else STDOUT,
        start_new_session=True,
    )
    exited = _exit_of(process)
    with ExitStack() as pipes:
        streams = (process.stdout, on_stdout), (process.stderr, on_stderr)
        ends = [exited, *(pipes.enter_context(_reading(pipe, sink)) for pipe, sink in streams if pipe and sink)]
        try:
            if not (await asyncio.wait([exited], timeout=timeout_seconds))[0]:
                raise TimeoutError(f"{argv[0]} took more than {timeout_seconds:g} s")
            await asyncio.wait(ends, timeout=_DRAIN_SECONDS)
        finally:
            is_over = all(end.done() for end in ends)
            if not is_over:
                identity.end_session(process.pid)
            orphan_guard.release(process.pid)
            if not is_over:
                await asyncio.wait(ends, timeout=_DRAIN_SECONDS)
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def _exit_of(process: subprocess.Popen[bytes]) -> asyncio.Future[None]:
    """A future that is done when the process has ended."""
    loop = asyncio.get_running_loop()
    exited = loop.create_future()

    def wait() -> None:
        process.wait()
        # The loop may have closed by then.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(exited.set_result, None)

    threading.Thread(target=wait, daemon=True).start()
    return exited


@contextmanager
def _reading(pipe: IO[bytes], sink: Sink) -> Iterator[asyncio.Future[None]]:
    """Pass what comes from `pipe` to `sink`, and close it on leaving. The future is done when no writer is left."""
    loop = asyncio.get_running_loop()
    ended = loop.create_future()

    def read() -> None:
        if chunk := os.read(pipe.fileno(), _CHUNK_BYTES):
            sink(chunk)
        else:
            loop.remove_reader(pipe)
            ended.set_result(None)

    with pipe:
        loop.add_reader(pipe, read)
        try:
            yield ended
        finally:
            loop.remove_reader(pipe)


def _environment(overrides: Overrides | None) -> dict[str, str]:
    return {name: value for name, value in {**base_environment(), **(overrides or {})}.items() if value is not None}


def _check_program(name: str, cwd: Path | None, environment: Mapping[str, str]) -> None:
    """Raise OSError for a missing program. The shell that starts it would only exit, as the program itself might."""
    folder = cwd or Path()
    # pathlib would take longer over PATH than git does to start.
    path = os.pathsep.join(os.path.join(folder, entry) for entry in os.get_exec_path(environment))  # noqa: PTH118
    if not shutil.which(os.path.join(folder, name) if os.sep in name else name, path=path):  # noqa: PTH118
        number = errno.EACCES if os.sep in name and (folder / name).exists() else errno.ENOENT
        raise OSError(number, os.strerror(number), name)
