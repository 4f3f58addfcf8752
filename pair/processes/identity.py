"""Processes that Pair started, known again after a restart. An id alone may have passed to a stranger.

psutil is imported late, so that an idle daemon does not hold it.
"""

import contextlib
import os
import signal

# The start time is derived from the boot time, which drifts a little as the clock is adjusted.
_SAME_START_SECONDS = 1.0


def began(pid: int) -> float:
    """When the process started, or 0 if it has already gone."""
    import psutil

    try:
        return psutil.Process(pid).create_time()
    except psutil.Error:
        return 0


def is_running(pid: int, began_at: float) -> bool:
    import psutil

    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - began_at) <= _SAME_START_SECONDS and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def end_group(pid: int, began_at: float) -> None:
    """Kill the process and all that it started, if the id is still that process's."""
    if is_running(pid, began_at):
        end_session(pid)


def end_session(leader: int) -> None:
    """Kill a session and its descendants. Its first group is not enough: `timeout`, for one, makes its own."""
    import psutil

    doomed = []
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            if os.getsid(pid) == leader:
                doomed.append(psutil.Process(pid))
    ids = {member.pid for member in doomed}
    for member in list(doomed):
        with contextlib.suppress(psutil.Error):
            if member.ppid() not in ids:
                doomed += member.children(recursive=True)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
    for process in doomed:
        with contextlib.suppress(psutil.Error):
            process.kill()


def end_marked(variable: str, value: str) -> None:
    """Kill what inherited a mark that Pair put in a command's environment, wherever it has moved since."""
    import psutil

    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(variable) == value:
                process.kill()
