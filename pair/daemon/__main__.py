"""The daemon's process, as `pair.daemon.client` starts it. A reason for not starting is the last line of stderr."""

import os
import sys

from pair.daemon import client, lock
from pair.errors import PairError


def _let_go_of_stderr() -> None:
    """It is a pipe to the client that started the daemon, which will not read it again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def main() -> None:
    try:
        if older := os.environ.pop(client.REPLACES_VARIABLE, ""):
            client.stop(only=int(older))
        # Before the slow imports, so that the nine of ten that lose the race cost next to nothing.
        if lock.acquire():
            import asyncio

            from pair.daemon import server

            server.start_log()
            asyncio.run(server.run(_let_go_of_stderr))
    except (PairError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
