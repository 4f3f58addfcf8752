"""Running one of the user's own command lines: a check, a set-up, a routine's step, the tests on save."""

import re
from pathlib import Path
from typing import NamedTuple

from pair.errors import PairError
from pair.processes.run import Overrides, base_environment, inheritable, run
from pair.readers.clip import Clip

# Users write for bash or zsh. Dash has no `source`, and its `.` does not look in the current folder.
_SOURCE = 'command -v source >/dev/null || source() { case $1 in */*) . "$1";; *) . "./$1";; esac; }; '

_WITHOUT_RC_FILES = {"zsh": ("-f",), "fish": ("--no-config",)}


class Ran(NamedTuple):
    """A command's exit code, or None when its time ran out, and its output, clipped and not yet masked."""

    code: int | None
    output: str


def argv_of(command: str, typed_in: str = "sh") -> list[str]:
    """The arguments that run `command` in the shell named `typed_in`, or in the login shell if that is empty."""
    name = typed_in or Path(base_environment().get("SHELL") or "sh").name
    if name != "sh":
        return [name, *_WITHOUT_RC_FILES.get(name, ()), "-c", command]
    return ["/bin/sh", "-c", _SOURCE + command if re.search(r"\bsource\s", command) else command]


async def shell(command: str, cwd: Path, seconds: float, env: Overrides | None = None, typed_in: str = "sh") -> Ran:
    """Run a command line in a shell, for at most `seconds`."""
    argv, clip, code = argv_of(command, typed_in), Clip(), None
    try:
        overrides = {**inheritable(env or {}), "PWD": str(cwd)}
        code = await run(argv, cwd, seconds, clip.add, None, overrides)
    except TimeoutError:
        pass
    except OSError as error:
        raise PairError(f"Cannot run {argv[0]} in {cwd}: {error.strerror}.") from error
    return Ran(code, clip.text())
