"""Changes to code in a real Neovim, with the real daemon and a scripted model."""

import json
import os
import signal

import pytest

from tests.support.model_server import Calls, ModelServer, Scripted
from tests.support.neovim import Neovim
from tests.support.repos import git
from tests.support.waiting import wait_for

pytestmark = pytest.mark.neovim

WS = ["TIMEOUT = 5", "RETRIES = 3"]
FIX = {"path": "ws.py", "old": "\n".join(WS), "new": "TIMEOUT = 30\nRETRIES = 3\nPING = 1", "title": "wait longer"}
READ = "read", {"path": "ws.py"}
MARKED = """
local marks = vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace("pair.ownership"), 0, -1, {details = true})
return vim.iter(marks):map(function(mark) return not mark[4].invalid and mark[2] + 1 or nil end):totable()
"""
# Runs once, as soon as Neovim is idle after the buffer's text has come to hold `...[1]`.
WHEN_TEXT_HOLDS = """
local sought, keys = ...
vim.api.nvim_buf_attach(0, false, {on_lines = function()
  vim.g.caught = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\\n")
  return vim.g.caught:find(sought, 1, true) and vim.api.nvim_input(keys) > 0
end})
"""


@pytest.fixture
def server(home):
    """The Watcher has a server of its own, so that its self-check takes no scripted reply."""
    with ModelServer() as serving, ModelServer(model="watcher") as watcher:
        config = {"model": serving.config, "watcherModel": watcher.config, "plan": False, "board": None}
        (home / "config.json").write_text(json.dumps(config))
        yield serving


def changed(repo):
    return git(repo, "status", "--porcelain", "-uall").splitlines()


def wait_marked(nvim, *lines):
    wait_for(lambda: nvim.lua(MARKED) == list(lines), lambda: f"{nvim.lua(MARKED)} in\n{nvim.screen()}")


def test_a_suggestion_is_taken_with_one_key_undone_with_one_and_refused_once_its_lines_change(server, repo):
    server.add(*[Calls(("suggest", FIX)), "Try this."] * 2)
    with Neovim(repo, "ws.py") as nvim:
        nvim.start().type("Go# mine<Esc>:Pair ask how?<CR>")
        screen = nvim.wait("Alt-y or :Pair accept")
        assert "- TIMEOUT = 5\n+ TIMEOUT = 30\nRETRIES = 3\n+ PING = 1\n" in screen
        assert "▎ not tried: Pair has seen you run no plain test command here" in screen
        nvim.type("<M-y>")
        nvim.wait("Taken into ws.py:1")
        assert nvim.lines() == ["TIMEOUT = 30", "RETRIES = 3", "PING = 1", "# mine"]
        assert nvim.api.funcs.maparg("<M-y>", "n") == ""
        nvim.type("u")
        assert nvim.lines() == [*WS, "# mine"]

        nvim.type(":nmap <lt>M-y> yy<CR>:Pair ask again?<CR>")
        nvim.wait("wait longer · :Pair accept")
        assert nvim.api.funcs.maparg("<M-y>", "n") == "yy"
        # The line changes after the daemon has been asked, so only the editor can know.
        nvim.lua("vim.cmd('Pair accept'); vim.api.nvim_buf_set_lines(0, 0, 1, true, {'TIMEOUT = 6'})")
        nvim.wait("its lines have changed")
        assert nvim.lines() == ["TIMEOUT = 6", "RETRIES = 3", "# mine"]
        nvim.wait_gone("+ PING")
    assert changed(repo) == []


def test_a_suggestion_withdrawn_after_an_edit_leaves_none_of_its_diff_on_the_screen(repo):
    """With no daemon, whose other messages would have the window drawn again."""
    new = FIX["new"].splitlines()
    offer = {"suggestion": 1, "title": "wait longer", "file": str(repo / "ws.py"), "first": 1, "old": WS, "new": new}
    with Neovim(repo, "ws.py") as nvim:
        nvim.type("Go# mine<Esc>gg")
        nvim.lua("require('pair.edits.preview').update(..., true)", offer)
        nvim.wait("+ PING")
        # In one call, so that no frame is drawn between the two.
        nvim.lua("vim.api.nvim_buf_set_lines(0, 0, 1, true, {'TIMEOUT = 6'}); require('pair.edits.preview').update()")
        assert nvim.screen().startswith("TIMEOUT = 6\nRETRIES = 3\n# mine\n")


def test_a_key_takes_over_from_the_driver_and_rolls_back_half_an_edit(server, repo):
    long = "".join(f"\nDRIVEN_{number} = {number}" for number in range(40))
    first = {"path": "ws.py", "old": "TIMEOUT = 5", "new": "TIMEOUT = 30\nPING = 1"}
    second = {"path": "ws.py", "old": "RETRIES = 3", "new": f"RETRIES = 3{long}"}
    server.add(Calls(("edit", first)), Calls(("edit", second)), Scripted("never said", held=True))
    with Neovim(repo, "ws.py") as nvim:
        nvim.start().lua(WHEN_TEXT_HOLDS, "DRIVEN_3", "GA0<Esc>")
        nvim.type(":Pair drive tune it<CR>")
        nvim.wait("The keyboard is yours. 1 edit")
        assert "DRIVEN_3" in nvim.api.vars["caught"]
        assert "DRIVEN_39" not in nvim.api.vars["caught"]
        assert nvim.lines() == ["TIMEOUT = 30", "PING = 1", "RETRIES = 30"]
        nvim.type("u")
        assert nvim.lines() == ["TIMEOUT = 30", "PING = 1", "RETRIES = 3"]
        nvim.type("u")
        assert nvim.lines() == WS
    assert len(server.requests) == 2
    assert changed(repo) == []


def test_a_scaffold_is_reviewed_and_kept_file_by_file(server, repo):
    files = [{"path": path} for path in ("net/ping.py", "net/pong.py", "ws.py")]
    server.add({"files": files}, "```\nPING = 1\n```", "```\nPONG = 2\n```", "```\nTIMEOUT = 9\nRETRIES = 3\n```")
    with Neovim(repo, "ws.py") as nvim:
        nvim.start().type(":Pair gen scaffold a pinger<CR>")
        assert "PING = 1" in nvim.wait("Proposed file net/ping.py")
        assert (nvim.place()[0], changed(repo)) == ("ws.py", [])
        nvim.type("<C-w>kA0<Esc>:w<CR>")
        nvim.wait("Proposed file net/pong.py")
        assert (repo / "net/ping.py").read_text() == "PING = 10\n"
        nvim.type(":Pair dismiss<CR>")
        assert "- TIMEOUT = 5\n+ TIMEOUT = 9\n" in nvim.wait("Proposed change to ws.py")
        assert changed(repo) == ["?? net/ping.py"]
        nvim.type("<C-w>j:Pair keep<CR>")
        nvim.wait_gone("Proposed")
        assert nvim.lines() == ["TIMEOUT = 9", "RETRIES = 3"]
        assert changed(repo) == ["M ws.py", "?? net/ping.py"]
        wait_marked(nvim, 1)
        nvim.type(":Pair stats<CR>")
        # The line that was edited in the scratch buffer was never marked.
        nvim.wait("2 lines taken: yours 1 (50%) · not yours yet 1")
        nvim.type(":Pair undo<CR>")
        wait_for(lambda: nvim.lines() == WS, nvim.screen)
    assert changed(repo) == []


def test_marks_follow_the_text_through_edits_a_reformat_a_reload_and_restarts(server, repo):
    code = ["RETRIES = {'first': 1, 'later': 5}", "BACKOFF = 2", "JITTER = 0.25", "CEILING = 600", "FLOOR = 10"]
    server.add("```python\n" + "\n".join(code) + "\n```")
    with Neovim(repo, "ws.py") as nvim:
        nvim.start().type("jV:Pair gen here a policy<CR>")
        assert "- RETRIES = 3\n+ RETRIES = {" in nvim.wait("Alt-y")
        nvim.type("<M-y>")
        assert "┊ BACKOFF = 2" in nvim.wait("┊")
        wait_marked(nvim, 2, 3, 4, 5, 6)
        nvim.type("ggO# mine<Esc>4GA0<Esc>jdd")
        wait_marked(nvim, 3, 5, 6)
        formatted = [
            "RETRIES = {",
            '    "first": 1,',
            '    "later": 5,',
            "}",
            "BACKOFF = 20",
            "CEILING=600",
            "FLOOR=10",
        ]
        nvim.lua("vim.api.nvim_buf_set_lines(0, 2, -1, true, ...)", formatted)
        wait_marked(nvim, 3, 4, 5, 6, 8, 9)
        nvim.type(":8s/=/ = /<CR>:9Pair own<CR>:w<CR>")
        wait_marked(nvim, 3, 4, 5, 6, 8)
        os.kill(nvim.link()["welcome"]["pid"], signal.SIGKILL)
    (repo / "ws.py").write_text("import os\n\n" + (repo / "ws.py").read_text())
    with Neovim(repo, "ws.py") as nvim:
        wait_marked(nvim.start(), 5, 6, 7, 8, 10)
        nvim.type(":Pair stats<CR>")
        nvim.wait("5 lines taken: yours 2 (40%) · not yours yet 2 · gone 1")


def test_a_proposed_file_keeps_the_users_edits_over_a_restart_and_a_refusal(server, repo):
    server.add("```\nPING = 1\n```", Scripted("never said", held=True), "```\nPONG = 2\n```")
    with Neovim(repo, "ws.py") as nvim:
        pid = nvim.start().link()["welcome"]["pid"]
        nvim.type(":Pair gen file ping.py a pinger<CR>")
        nvim.wait("Proposed file ping.py")
        nvim.type("<C-w>kA0<Esc><C-w>j:Pair drive on<CR>")
        nvim.wait("Driving")
        server.wait_for_requests(2)
        os.kill(pid, signal.SIGKILL)
        nvim.wait_gone("Driving")
        wait_for(lambda: nvim.link()["state"] == "up" and nvim.link()["welcome"]["pid"] != pid, nvim.link)
        (repo / "ping.py").write_text("mine = 1\n")
        nvim.type("<C-w>k:w<CR>")
        nvim.wait("ping.py is left as it is")
        nvim.type(":w copy.py<CR>:q<CR>:Pair gen file pong.py a ponger<CR>")
        nvim.wait("Proposed file pong.py")
        nvim.type("<C-w>k:wq<CR>")
        nvim.wait("Wrote pong.py")
    assert [(repo / f"{name}.py").read_text() for name in ("ping", "copy", "pong")] == [
        "mine = 1\n",
        "PING = 10\n",
        "PONG = 2\n",
    ]


def test_of_two_neovims_on_one_file_the_one_in_use_is_read_and_a_redo_is_marked_again(server, repo):
    server.add("```\nN = 1\n```")
    server.respond = lambda body: "An answer." if body["messages"][-1]["role"] == "tool" else Calls(READ)
    with Neovim(repo, "-n", "ws.py") as first, Neovim(repo, "-n", "ws.py") as second:
        second.start().type("Go# second<Esc>")
        first.start().type("ggO# first<Esc>:Pair level<CR>")
        first.wait("normal")
        second.type("k:Pair level<CR>")
        second.wait("normal")
        second.type(":Pair gen here it<CR>")
        second.wait("Alt-y")
        second.type("<M-y>")
        wait_marked(second, 3)
        assert second.lines() == [*WS, "N = 1", "# second"]
        second.type("u:Pair stats<CR>")
        second.wait("gone 1")
        second.type("<C-r>")
        wait_marked(second, 3)
        second.quit()
        first.type(":Pair level quiet<CR>")
        first.wait("quiet")
        first.type(":Pair ask what is here?<CR>")
        first.wait("An answer.")
    assert "# first" in server.requests[-1].results[0]
