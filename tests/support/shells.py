"""A hooked shell in a real tmux, and the spool that it writes to."""

import asyncio
import os
import shlex
from pathlib import Path

import pytest

from pair.shells import hooks
from pair.shells.spool import CommandEnded, Spool
from tests.support.tmux import Tmux
from tests.support.waiting import wait_for

PROMPT = "me@box$"
RC_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
_PLAIN = {
    "bash": f"PS1='{PROMPT} '",
    "zsh": f"PS1='{PROMPT} '",
    "fish": f"set fish_greeting; function fish_prompt; echo -n '{PROMPT} '; end",
}


@pytest.fixture(name="spool")
def open_spool():
    spool = Spool()
    spool.open()
    yield spool
    spool.close()


def write_rc(shell, *lines):
    rc = Path.home() / RC_FILES[shell]
    rc.parent.mkdir(parents=True, exist_ok=True)
    rc.write_text("\n".join([_PLAIN[shell], *lines, ""]))
    # Without this folder, fish starts a background job that reads every manual page.
    (Path.home() / ".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)
    (Path.home() / ".cache/fish/generated_completions").mkdir(parents=True, exist_ok=True)


class Shell(Tmux):
    def __init__(self, shell, cwd, spool=None, before="", after="", hooked=True):
        write_rc(shell, before, hooks.rc_line(shell) if hooked else "", after)
        self.spool, self.events = spool, []
        super().__init__(f"exec env PATH={shlex.quote(os.environ['PATH'])} {shell}", cwd)
        self.wait(PROMPT)

    def _rows(self):
        return self("capture-pane", "-p", "-S", "-").rstrip().split("\n")

    def enter(self, line):
        """Type a line, and wait for the next prompt."""
        before = self._rows()
        self.line(line)
        wait_for(lambda: (rows := self._rows()) != before and rows[-1].endswith(PROMPT), self.screen)

    def drain(self):
        self.events += asyncio.run(self.spool.drain())
        return self.events

    def ended(self, count):
        """The next `count` commands that end."""
        wait_for(lambda: sum(isinstance(e, CommandEnded) for e in self.drain()) >= count, self.screen)
        ended, self.events = [event for event in self.events if isinstance(event, CommandEnded)], []
        return ended

    def run(self, line):
        self.enter(line)
        (ended,) = self.ended(1)
        return ended
