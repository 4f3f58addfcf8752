"""Reading a long output holds up no edit, and no line of the user's overtakes it."""

import asyncio
import threading

import pytest

from pair.daemon import command_tracker
from pair.daemon.client import encode
from pair.jobs import command_output
from tests.support.service import InProcess
from tests.support.story import pytest_output


def test_an_edit_is_stored_while_the_same_editors_long_output_is_read(home, repo, monkeypatch):
    may_finish, read = threading.Event(), command_tracker.read_as_event
    monkeypatch.setattr(command_tracker, "read_as_event", lambda *given: may_finish.wait(30) and read(*given))

    async def acknowledged():
        async with InProcess(home, repo) as daemon:
            gateway, received = daemon.service.gateway, []
            editor = gateway.connect(received.append)

            async def send(**message):
                await gateway.receive(editor, encode(message), may_return_early=True)
                await asyncio.sleep(0)

            await send(type="hello", protocol=1, client="nvim", cwd=str(repo), sender="editor")
            await send(type="run", id=1, command="pytest", exit=1, output="log\n" * 9000 + pytest_output(["test_a"]))
            await send(type="edit", id=2, file=str(repo / "ws.py"), hunks=[{"first": 1, "removed": 1, "added": 1}])
            asyncio.get_running_loop().call_soon(may_finish.set)
            await send(type="command", id=3, text="runs")
            assert daemon.rows("SELECT command FROM run") == [("pytest",)]
            return [message["id"] for message in received if message["type"] == "ack"]

    assert asyncio.run(acknowledged()) == [2, 1, 3]


@pytest.mark.parametrize("child_fails", [False, True])
def test_a_long_output_is_read_in_a_child_or_else_here_with_the_same_result(repo, monkeypatch, child_fails):
    output = "log\n" * 9000 + pytest_output(["test_a"], place="ws.py:2")
    given = 1, repo, repo, "pytest", 1, output, "shell", ()
    expected = command_output._read(*given)
    if child_fails:
        monkeypatch.setattr("pair.processes.child._free", [])
        monkeypatch.setattr("sys.executable", "false")
    else:
        monkeypatch.setattr(command_output, "read_run", None)

    assert expected.reading.failures
    assert command_output.read_as_event(*given) == expected
