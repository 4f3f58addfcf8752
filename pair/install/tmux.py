"""The chat in a tmux split beside Neovim."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from pair.processes.run import capture_blocking

_ANSWER_SECONDS = 5
# tmux sets these for each pane itself.
_OF_THE_PANE = ("TERM", "TMUX", "TMUX_PANE", "PWD", "LINES", "COLUMNS")
# The tmux server may have these when this shell has not, and the chat would then look for another daemon.
_CLEARED = dict.fromkeys(("PAIR_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), "")
# A chat that fails stays on screen until Enter, so that its reason can be read.
_CHAT = 'cd "$1" && "$PAIR_CMD" chat || read -r _'


def is_around() -> bool:
    """Whether this terminal is a tmux pane. Neovim's terminal inherits tmux's variables without being one."""
    return bool(
        os.environ.get("TMUX") and os.environ.get("TMUX_PANE") and not os.environ.get("NVIM") and shutil.which("tmux")
    )


def split_chat(folder: Path, environment: Mapping[str, str], beside: bool, size: int) -> str | None:
    """Start the chat without giving it the focus. Returns its pane's id, or None when tmux would not."""
    words = ["-d", "-h" if beside else "-v", "-l", str(size), "-t", os.environ["TMUX_PANE"], "-P", "-F", "#{pane_id}"]
    for name, value in {**_CLEARED, **environment}.items():
        if name not in _OF_THE_PANE:
            words += ["-e", f"{name}={value}"]
    words += ["/bin/sh", "-c", _CHAT, "sh", str(folder)]
    # On stdin, because the environment may hold a model's key, and arguments show in `ps`.
    script = f"split-window {' '.join(map(_quoted, words))}\n"
    try:
        said = capture_blocking(["tmux", "source-file", "-"], None, _ANSWER_SECONDS, stdin=script.encode()).stdout
    except OSError:
        return None
    found = re.match(rb"%\d+", said)
    return found[0].decode() if found else None


def _quoted(word: str) -> str:
    """In octal escapes, which leave tmux's parser nothing to expand."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(word)) + '"'
