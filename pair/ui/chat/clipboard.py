"""Copying through the system's clipboard program, for terminals that ignore OSC 52."""

import contextlib
import os
import shutil
import subprocess
import threading

# (the variable that shows its display is there, the command)
_PROGRAMS = (
    (None, ["pbcopy"]),
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
    ("TMUX", ["tmux", "load-buffer", "-w", "-"]),
)
_WAIT_SECONDS = 5


def copy_with_program(text: str) -> None:
    """Hand `text` to the first program that is present, without waiting for it."""
    for variable, command in _PROGRAMS:
        if (variable is None or os.environ.get(variable)) and shutil.which(command[0]):
            threading.Thread(target=_feed, args=(command, text), daemon=True).start()
            return


def _feed(command: list[str], text: str) -> None:
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(
            command,
            input=text.encode(errors="replace"),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_WAIT_SECONDS,
            start_new_session=True,
            check=False,
        )
