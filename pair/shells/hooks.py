"""The text of each shell's hook, and the copies that rc files load."""

import os
import shlex
from pathlib import Path

from pair import paths
from pair.atomic import replace_file
from pair.errors import PairError

SHELLS = ("bash", "zsh", "fish")


def hook_text(shell: str) -> str:
    """The hook, for `eval` or `source`. It writes to this data folder, unless its shell has a `PAIR_HOME`."""
    return script(f"hook.{_known(shell)}", DATA=paths.data_folder())


def rc_line(shell: str) -> str:
    """The line that loads the hook from an rc file, starting no process. It also writes the file that it names."""
    write_files()
    file = _quote(hook_file(shell), shell)
    if shell == "fish":
        return f"if test -r {file}; source {file}; end"
    return f"if [ -r {file} ]; then . {file}; fi"


def hook_file(shell: str) -> Path:
    return folder() / f"hook.{_known(shell)}"


def folder() -> Path:
    return paths.data_folder() / "shells"


def write_files() -> None:
    """Bring the copies up to date with this version of Pair."""
    for shell in SHELLS:
        write(hook_file(shell), hook_text(shell))


def script(name: str, **values: Path | str) -> str:
    """The script `name` of this package, with each `@KEY@` replaced by its quoted value."""
    source = Path(__file__).with_name(name)
    text = source.read_text(encoding="utf-8")
    for key, value in values.items():
        text = text.replace(f"@{key}@", _quote(value, source.suffix[1:]))
    return text


def write(file: Path, text: str, mode: int = 0o600) -> None:
    """Replace `file` at one stroke, since a shell may be reading it."""
    for parent in reversed(file.parents):
        if parent.is_relative_to(paths.data_folder()):
            paths.private_folder(parent)
    content = os.fsencode(text)
    try:
        if not file.is_file() or file.read_bytes() != content:
            replace_file(file, [content], mode)
    except OSError as error:
        raise PairError(f"Cannot write {file}: {error.strerror}.") from error


def _known(shell: str) -> str:
    if shell not in SHELLS:
        raise PairError(f"There is no hook for {shell!r}. There is one for bash, zsh and fish.")
    return shell


def _quote(value: Path | str, shell: str) -> str:
    if shell == "fish":
        return "'" + str(value).replace("\\", "\\\\").replace("'", "\\'") + "'"
    return shlex.quote(str(value))
