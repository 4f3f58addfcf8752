"""The lock that makes one daemon of ten that start at once. The kernel drops it when its holder dies."""

import fcntl
import os
import time

from pair import paths

_TRIES = 5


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
