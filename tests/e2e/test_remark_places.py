"""Going to a remark's place from the chat."""

from pair.daemon import client
from tests.support.story import pytest_output
from tests.support.wire import Wire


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
