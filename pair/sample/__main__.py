"""`python -m pair.sample`: open the sample project on a terminal, and with none play its day."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import click

from pair.errors import PairError
from pair.install import program
from pair.sample import day, project


def _visit(root: Path) -> int:
    """Open the file with the hints. After a debrief, offer the next morning."""
    pair = str(program.path())
    click.echo(f"Opening a scratch project, {root}. The top of ws.py says what to try.")
    code = subprocess.call([pair, "open", "ws.py"], cwd=root)
    while code == 0 and click.confirm("Open it again, as you would tomorrow? If not, it is deleted.", default=True):
        code = subprocess.call([pair, "open"], cwd=root)
    return code


def main() -> int | str:
    # As an exit, so that a closed terminal still stops the daemon and deletes the scratch folder.
    for ending in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        with project.scratch() as root:
            if sys.stdin.isatty() and sys.stdout.isatty():
                return _visit(root)
            day.play(root, click.echo)
    except PairError as error:
        return f"pair: {error}"
    except (click.Abort, KeyboardInterrupt):
        return 130
    except BrokenPipeError:
        os._exit(141)
    return 0


sys.exit(main())
