"""An answer's tools, through the whole engine."""

import pytest

from tests.support.model_server import Calls, ModelServer


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def day(story, server):
    """The Watcher has a server of its own, so that it takes none of the Partner's replies."""
    with ModelServer() as watcher:
        yield lambda **more: story(model=server.config, watcherModel=watcher.config, plan=False, **more)


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_read_gets_the_unsaved_buffer_and_is_booked(day, server, api):
    server.api = api
    server.add(Calls(("read", {"path": "src/billing.py"}), text="Looking."), "It is 99.")
    story = day().open("nvim").open("chat").edit("src/billing.py", 2, "RATE_2 = 99").move("src/ws.py", 1)
    played = story.say("What is the rate?").play()
    assert "\n2 RATE_2 = 99\n" in server.requests[1].results[0]
    assert played.said("It is") == ["Looking.\n\nIt is 99."]
    assert ("src/billing.py, for a question",) in played.rows("select text from booking where kind = 'read'")
