"""Running this package's functions in a child process.

Some grammars crash on extreme nesting, and a long parse holds the interpreter's lock. Neither may touch the daemon.
The child starts when it is first needed, and leaves after a minute with nothing to do, or when its parent does.
"""

import gc
import pickle
import select
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

T = TypeVar("T")

_IDLE_SECONDS = 60
_ANSWER_SECONDS = 10

_one_call = threading.Lock()
_child: subprocess.Popen[bytes] | None = None


class ParserFailedError(Exception):
    """The child crashed or took too long."""


def in_child(call: Callable[[], T]) -> T:
    """The result of `call`, which is a `functools.partial` of a function of this package. It blocks."""
    with _one_call:
        is_new = _child is None
        try:
            return cast(T, _ask(call))
        except ParserFailedError:
            if is_new:
                raise
        # The child may have left just before it was asked.
        return cast(T, _ask(call))


def _ask(call: Callable[[], object]) -> object:
    global _child
    command = [sys.executable, "-P", "-m", __name__]
    child = _child = _child or subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    )
    assert child.stdin and child.stdout
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        pickle.dump(call, child.stdin)
        child.stdin.flush()
        if select.select([child.stdout], [], [], _ANSWER_SECONDS)[0]:
            return pickle.load(child.stdout)
    _child = None
    with suppress(OSError), child:
        child.kill()
    raise ParserFailedError


def _serve() -> None:
    # Outlines are many small objects that stay in use, so frequent searches for cycles only cost time.
    gc.set_threshold(200_000)
    while select.select([sys.stdin], [], [], _IDLE_SECONDS)[0]:
        pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(EOFError):
        _serve()
