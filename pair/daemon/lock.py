"""The locks that make one daemon of ten that start at once, and put late work first. They die with their holders."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pair import paths

_TRIES = 5
_DELIVERY = "delivery.lock"


def acquire() -> bool:
    """Take the lock for the life of this process. False when another daemon has it."""
    paths.private_folder(paths.data_folder())
    descriptor = os.open(paths.lock_file(), os.O_RDWR | os.O_CREAT, 0o600)
    # `holder` takes the lock for an instant to test it, so one refusal proves nothing.
    for _ in range(_TRIES):
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.01)
            continue
        os.pwrite(descriptor, b"%-12d" % os.getpid(), 0)
        return True
    os.close(descriptor)
    return False


def holder() -> int | None:
    """The process id of the daemon. It is read only while the lock is held, so it is not a stranger's."""
    try:
        file = paths.lock_file().open("rb")
    except OSError:
        return None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            written = file.read().strip()
            return int(written) if written.isdigit() else None
    return None


@contextmanager
def delivering() -> Iterator[None]:
    """Held while a Neovim's last messages are on their way, so that a client which starts later does not pass them."""
    descriptor = os.open(paths.private_folder(paths.data_folder()) / _DELIVERY, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def is_delivering() -> bool:
    try:
        with (paths.data_folder() / _DELIVERY).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
