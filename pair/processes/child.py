"""Running Pair's own functions in a child process, for work that would hold the interpreter's lock, or may crash.

A thread does not do for that: one regular expression or parse over a long text stops every other thread until it ends.
A child starts when none is free, and leaves after a minute with nothing to do, or when its parent does.
"""

import gc
import pickle
import select
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

T = TypeVar("T")

_IDLE_SECONDS = 60

_free: list[subprocess.Popen[bytes]] = []


class ChildFailedError(Exception):
    """The call raised, crashed or took too long."""


def in_child(call: Callable[[], T], timeout_seconds: float = 10) -> T:
    """The result of `call`, a `functools.partial` of a module's function over plain values. Call it from a thread.

    It may be run twice. The child imports the function's module, so that module's imports should be light.
    """
    # A free child may have left by now.
    with suppress(IndexError, ChildFailedError):
        return _ask(_free.pop(), call, timeout_seconds)
    command = [sys.executable, "-P", "-m", __name__]
    child = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    )
    return _ask(child, call, timeout_seconds)


def in_child_if(is_long: bool, call: Callable[[], T], timeout_seconds: float = 10) -> T:
    """As `in_child` for long work. Other work is done here, and so is that of a child that fails."""
    if is_long:
        with suppress(ChildFailedError):
            return in_child(call, timeout_seconds)
    return call()


def _ask(child: subprocess.Popen[bytes], call: Callable[[], T], timeout_seconds: float) -> T:
    assert child.stdin and child.stdout
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        pickle.dump(call, child.stdin)
        child.stdin.flush()
        if select.select([child.stdout], [], [], timeout_seconds)[0]:
            result = pickle.load(child.stdout)
            _free.append(child)
            return cast(T, result)
    with suppress(OSError), child:
        child.kill()
    raise ChildFailedError


def _serve() -> None:
    # Results are many small objects that stay in use, so frequent searches for cycles only cost time.
    gc.set_threshold(200_000)
    while select.select([sys.stdin], [], [], _IDLE_SECONDS)[0]:
        pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(EOFError):
        _serve()
