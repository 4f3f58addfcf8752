"""Remarks and plans from the real daemon, in a real Neovim and the real pane."""

import subprocess

import pytest

from tests.support.neovim import Neovim
from tests.support.tmux import Tmux
from tests.support.waiting import wait_for

pytestmark = pytest.mark.neovim

SET_ERROR = """
local error = { lnum = 0, col = 0, message = "undefined name attemps", severity = vim.diagnostic.severity.ERROR }
vim.diagnostic.config({ signs = false, virtual_text = false })
vim.diagnostic.set(vim.api.nvim_create_namespace("linter"), 0, { error })
"""
REMARK = "▎ ws.py:1 has an error in what you just wrote: undefined name attemps."


def mapped(nvim):
    return [nvim.api.funcs.maparg(key, "n") for key in ("<M-u>", "<M-n>")]


def test_a_remark_waits_for_the_typing_to_stop_and_borrows_only_free_keys(repo):
    with Neovim(repo, "ws.py") as nvim, Tmux("pair chat", repo) as pane:
        nvim.api.command("nnoremap <M-n> :echo 'mine'<CR>")
        nvim.start()
        pane.wait("reconnect after sleep")
        nvim.type("A + attemps<Esc>Go<CR>")
        nvim.lua(SET_ERROR)

        def keep_typing():
            nvim.type("x<BS>")
            assert "▎ ws.py" not in nvim.screen()

        def type_until_it_is_held():
            # On a busy machine, this takes long enough to count as a break.
            with subprocess.Popen(["pair", "states"], cwd=repo, stdout=subprocess.PIPE, text=True) as states:
                wait_for(lambda: keep_typing() or states.poll() is not None)
                return "held" in states.stdout.read()

        wait_for(type_until_it_is_held)
        # A pause in Insert mode is no break.
        assert REMARK not in nvim.wait("◆ TIMEOUT = 5 + attemps")
        assert mapped(nvim) == ["", ":echo 'mine'<CR>"]

        nvim.type("last = 1<Esc>")
        screen = nvim.wait(REMARK)
        assert f"last = 1\n{REMARK}\n▎ Alt-u or :Pair useful · :Pair noise · " in screen
        nvim.wait_gone("◆")
        wait_for(lambda: mapped(nvim)[0])
        # An edit at the place that is not the user's own is no verdict.
        nvim.api.current.buffer[0] = "TIMEOUT = 5 + attemps  # formatted"
        nvim.type(":Pair remarks<CR>")
        nvim.wait("(waiting)")
        nvim.type("q<M-u>")
        nvim.wait("▎ ✓ useful")
        wait_for(lambda: mapped(nvim) == ["", ":echo 'mine'<CR>"], lambda: mapped(nvim))

        pane.wait("✓ useful")
        pane.keys("Tab")
        pane.wait("+\xa0useful  -\xa0noise")
        pane.keys("-")
        pane.wait("✗ noise")
        nvim.wait("▎ ✗ noise")


def test_p_edits_the_plan_in_the_pane(repo):
    with Tmux("pair chat", repo) as pane:
        pane.wait("reconnect after sleep")
        pane.line("/plan test_backoff passes; ship it")
        pane.wait("→ 1 test_backoff passes")
        pane.line("/plan done 1")
        pane.wait("✓ 1 test_backoff passes")
        pane.line("p")
        wait_for(lambda: pane.screen().count("› /plan test_backoff passes; ship it") == 2, pane.screen)
        pane.line(" today")
        pane.wait("→ 2 ship it today")
        assert pane.screen().count("✓ 1 test_backoff passes") == 2
