"""On the PYTHONPATH of end-to-end tests. A daemon that starts is forked from `tests.support.warm_daemons` instead.

This process stays for the client that started it, and exits as that daemon does.
"""

import os
import sys

if sys.orig_argv[-2:] == ["-m", "pair.daemon"]:
    import marshal
    import socket

    with socket.socket(socket.AF_UNIX) as forker:
        forker.connect(os.environ["PAIR_TEST_FORKER"])
        socket.send_fds(forker, [b"."], [sys.stderr.fileno()])
        os.close(sys.stderr.fileno())
        forker.sendall(marshal.dumps(dict(os.environb)))
        code = int(forker.recv(16) or 1)
    if code < 0:
        os.kill(os.getpid(), -code)
    os._exit(code)
