"""Places that edits have moved since Pair named them."""

import pytest

from pair.daemon import client
from tests.support.neovim import Neovim
from tests.support.story import pytest_output
from tests.support.waiting import wait_for
from tests.support.wire import Wire, words


def test_a_picked_remark_leads_to_where_its_line_has_moved(repo):
    client.start()
    file, output = str(repo / "ws.py"), pytest_output(["test_backoff"], place="ws.py:2")
    with Wire(repo) as editor, Wire(repo, "chat") as chat:
        for _ in range(3):
            editor.request("run", command="pytest", cwd=str(repo), exit=1, output=output, seconds=1)
        remark = chat.until("message", kind="remark")[-1]
        editor.request("edit", file=file, hunks=[{"first": 1, "removed": 0, "added": 4}])
        for line, reached in ((remark["place"]["line"], 6), (1, 1)):
            chat.request("goto", file=file, line=line, remark=remark["remark"])
            assert editor.until("jump")[-1]["line"] == reached


@pytest.mark.neovim
@pytest.mark.parametrize("leave", [":edit!<CR>:quit<CR>", ":bdelete!<CR>:quit<CR>", ":quit!<CR>"])
def test_edits_that_are_thrown_away_leave_a_failure_on_its_saved_line(repo, leave):
    client.start()
    with Wire(repo, "chat") as chat, Neovim(repo, "ws.py") as nvim:
        nvim.start()
        wait_for(lambda: nvim.lua("return require('pair.watch.buffers').watched_file(1)"))
        output = pytest_output(["test_backoff"], place="ws.py:2")
        chat.request("run", command="pytest", cwd=str(repo), exit=1, output=output, seconds=1)
        nvim.type("Osaved<Esc>:write<CR>Olost<CR>lost<Esc>")
        nvim.quit(leave)
        wait_for(lambda: "No Neovim" in chat.command("jump"))
        chat.request("line", text="/end")
        if not any("Tomorrow" in message.get("text", "") for message in chat.received):
            chat.until("message", kind="debrief")
        assert "fix test_backoff, in ws.py:3." in words(chat.received)
