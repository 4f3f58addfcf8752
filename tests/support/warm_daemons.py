"""A process that has imported what the daemon does, and forks one for each start, since the imports take over a second.

A forked daemon runs the real `main()`, with the environment of the client that started it. A test about starting,
or about what the daemon imports, carries `@pytest.mark.cold_start` and gets none of this.
"""

import contextlib
import gc
import importlib
import marshal
import os
import select
import socket
import sys
import time

from pair.daemon import __main__ as daemon


def serve(path):
    """Returns only in a daemon's process. The forker leaves when its standard input closes."""
    listener = socket.create_server(path, family=socket.AF_UNIX)
    print(flush=True)
    for name in ("pair.daemon.server", "pair.llm.apis.chat_completions", "pair.llm.structured"):
        importlib.import_module(name)
    gc.freeze()
    while listener in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as starter:
            if os.fork() == 0:
                listener.close()
                return _attend(starter)
        _reap()
    _reap()
    sys.exit()


def _reap():
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _attend(starter):
    """Fork again, so that somebody waits for the daemon and can tell `starter` how it ended."""
    (stderr,) = socket.recv_fds(starter, 1, 1)[1]
    with starter.makefile("rb") as sent:
        environment = marshal.load(sent)
    if pid := os.fork():
        os.close(stderr)
        try:
            starter.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        finally:
            os._exit(0)
    os.setsid()
    os.chdir("/")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream, file in enumerate((nothing, nothing, stderr)):
        os.dup2(file, stream)
    os.close(nothing)
    os.close(stderr)
    os.environb.clear()
    os.environb.update(environment)
    time.tzset()


if __name__ == "__main__":
    serve(sys.argv[1])
    daemon.main()
