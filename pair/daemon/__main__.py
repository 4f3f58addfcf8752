"""The daemon's process, as `pair.daemon.client` starts it. A reason for not starting is the last line of stderr."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pair.daemon import lock
from pair.errors import PairError


def _let_go_of_stderr() -> None:
    """It is a pipe to the client that started the daemon, which will not read it again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


@contextmanager
def _without_openssl() -> Iterator[None]:
    """asyncio and hashlib load OpenSSL if they can, which is 5 MB of an idle daemon, and work without it.

    The model client imports it later, and does its TLS without asyncio's.
    """
    optional = [name for name in ("ssl", "_hashlib") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(optional))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in optional:
            del sys.modules[name]


def main() -> None:
    try:
        # Before the slow imports, so that the nine of ten that lose the race cost next to nothing.
        if lock.acquire():
            with _without_openssl():
                import asyncio

                from pair.daemon import server
                from pair.workspace import git

            git.forget_callers_repository()
            server.start_log()
            asyncio.run(server.run(_let_go_of_stderr))
    except (PairError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
