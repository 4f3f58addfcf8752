"""The plugin with the real daemon."""

import os
import signal

from tests.support.neovim import Neovim
from tests.support.waiting import wait_for


def test_a_session_ends_in_the_panel_and_the_next_neovim_picks_up(home, repo):
    (home / "config.json").write_text('{"pickUpAfterMinutes": 0}')
    with Neovim(repo, "ws.py") as nvim:
        # All of this is typed before the daemon has started.
        nvim.type(":Pair start<CR>jA0<Esc>:w<CR>:Pair end<CR>")
        screen = nvim.wait("Tomorrow, first:")
        assert "✓ Changed ws.py" in screen
        assert "ws.py:2" in screen
        assert nvim.place() == ("ws.py", 2)
        nvim.type("q")
        assert "Tomorrow" not in nvim.screen()
    with Neovim(repo) as nvim:
        assert "RETRIES = 30\n▎ First: " in nvim.start().wait("First: ")
        assert nvim.place() == ("ws.py", 2)


def test_nothing_is_lost_to_a_frozen_or_a_killed_daemon(repo):
    with Neovim(repo, "ws.py") as nvim:
        pid = nvim.start().link()["welcome"]["pid"]
        os.kill(pid, signal.SIGSTOP)
        try:
            nvim.type("A0<Esc>:w<CR>:Pair goal survive a crash<CR>")
            assert nvim.lines()[0] == "TIMEOUT = 50"
        finally:
            os.kill(pid, signal.SIGKILL)
        wait_for(lambda: "survive a crash" in nvim.lua("return require('pair').status()"), nvim.link)
        assert nvim.link()["welcome"]["pid"] != pid
        nvim.type(":Pair end<CR>")
        nvim.wait("✓ Changed ws.py")
