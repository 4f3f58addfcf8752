"""Ending the programs of a daemon that was killed outright, and so could not end them itself.

The warden is a shell that reads a pipe from this process, and keeps a list of the programs that are running. Each
program's own process puts itself on the list before it becomes the program, so there is no instant at which one is
missed. When the pipe closes, the warden runs this module on those that are left.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import IO

from pair.processes import identity

_WARDEN = """
running=' '
while read -r change leader; do
  case $change$running in
    +*) running="$running$leader " ;;
    -*" $leader "*) running="${running%% $leader *} ${running#* $leader }" ;;
  esac
done
[ "$running" = ' ' ] || "$PYTHON" -P -m "$MODULE" $running ||
  for leader in $running; do kill -s KILL -- "-$leader"; done
"""
_ENLIST = 'echo + $$ >&0; exec "$@" </dev/null'

_warden: "subprocess.Popen[bytes] | None" = None


def enlisted(argv: Sequence[str]) -> tuple[list[str], IO[bytes]]:
    """The command line that runs `argv` under the warden, and its standard input. It must lead a new session."""
    global _warden
    if _warden is None or _warden.poll() is not None:
        _warden = subprocess.Popen(
            ["/bin/sh", "-c", _WARDEN],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            # Not arguments, so that killing Pair by its name or Python's spares the warden.
            env={**os.environ, "PYTHON": sys.executable, "MODULE": __name__},
            start_new_session=True,
        )
    assert _warden.stdin
    return ["/bin/sh", "-c", _ENLIST, "sh", *argv], _warden.stdin


def release(leader: int) -> None:
    """Take an ended program off the warden's list, since its id may pass to a stranger."""
    assert _warden and _warden.stdin
    with contextlib.suppress(OSError):
        _warden.stdin.write(b"- %d\n" % leader)


if __name__ == "__main__":
    for left in sys.argv[1:]:
        identity.end_session(int(left))
