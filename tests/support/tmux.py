"""A private tmux server, to use a program as a person does."""

import subprocess
import tempfile
from pathlib import Path

from tests.support.waiting import wait_for


class Tmux:
    def __init__(self, command, cwd, columns=100, rows=30):
        self._folder = tempfile.TemporaryDirectory(prefix="pair-tmux-")
        self.socket = Path(self._folder.name, "socket")
        self("-f", "/dev/null", "-u", "new-session", "-d", "-x", str(columns), "-y", str(rows), "-c", str(cwd), command)

    def __call__(self, *args, check=True):
        command = ["tmux", "-S", str(self.socket), *args]
        return subprocess.run(command, check=check, capture_output=True, text=True, errors="replace").stdout

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self("kill-server", check=False)
        self._folder.cleanup()

    def keys(self, *keys, pane=":"):
        self("send-keys", "-t", pane, *keys)

    def line(self, text, pane=":"):
        self.keys("-l", "--", text, pane=pane)
        self.keys("Enter", pane=pane)

    def screen(self, pane=":"):
        return self("capture-pane", "-p", "-t", pane)

    def wait(self, text, pane=":"):
        wait_for(lambda: text in self.screen(pane), lambda: f"no {text!r} in:\n{self.screen(pane)}")
        return self.screen(pane)
