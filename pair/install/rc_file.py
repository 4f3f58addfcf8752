"""The shell hook's line in the start-up file of the user's shell."""

import os
import re
import sys
from pathlib import Path

from pair.install import changes
from pair.install.changes import TextChange
from pair.install.receipt import Receipt
from pair.shells import hooks

_MARK = "  # added by `pair setup`"
_MARKED_LINE = re.compile(rf"^.*{re.escape(_MARK)}\r?(?:\n|\Z)", re.MULTILINE)
_QUOTING = str.maketrans("", "", "'\"\\")


def login_shell() -> str | None:
    """The user's shell, if Pair has a hook for it."""
    name = Path(os.environ.get("SHELL", "")).name
    return name if name in hooks.SHELLS else None


def of(shell: str) -> Path:
    """The start-up file that `shell` reads."""
    if shell == "zsh":
        folder = os.environ.get("ZDOTDIR")
        # Under `pair open`, ZDOTDIR is Pair's own and the user's is kept aside.
        if folder and Path(folder).is_relative_to(hooks.folder()):
            folder = os.environ.get("PAIR_ZDOTDIR")
        return Path(folder or Path.home(), ".zshrc").absolute()
    if shell == "fish":
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "fish/config.fish").absolute()
    # Terminals on macOS start login shells, which read .bashrc only when the profile says so.
    profile = Path.home() / ".bash_profile"
    if sys.platform == "darwin" and profile.exists() and ".bashrc" not in (changes.read(profile) or ""):
        return profile
    return Path.home() / ".bashrc"


def has_hook(shell: str) -> bool:
    """Whether the shell's start-up file loads the hook, by Pair's line or by one that the user wrote."""
    file = str(hooks.hook_file(shell)).translate(_QUOTING)
    lines = (changes.read(of(shell)) or "").translate(_QUOTING).splitlines()
    code = [line for line in lines if not line.lstrip().startswith("#")]
    return any("pair shell-hook" in line or (file in line and hooks.hook_file(shell).exists()) for line in code)


def adding(shell: str) -> TextChange:
    """The change that adds the hook's line, in place of any line of Pair's that names another data folder."""
    old = changes.read(of(shell))
    text = _MARKED_LINE.sub("", old or "")
    ending = changes.newline(text)
    gap = ending if is_unended(text) else ""
    return TextChange(of(shell), old, f"{text}{gap}{hooks.rc_line(shell)}{_MARK}{ending}")


def is_unended(text: str | None) -> bool:
    return bool(text and not text.endswith("\n"))


def removing(file: Path, receipt: Receipt) -> TextChange | None:
    old = changes.read(file)
    marked = list(_MARKED_LINE.finditer(old or ""))
    if not old or not marked:
        return None
    new = _MARKED_LINE.sub("", old)
    if file in receipt.unended and marked[-1].end() == len(old):
        new = new.removesuffix(changes.newline(old))
    return TextChange(file, old, None if not new and file in receipt.created else new)
