"""The views from a real daemon: watched, as cards, and on the command line once it has stopped."""

import json
import subprocess

from pair.daemon import client
from tests.support.wire import Wire


def test_a_watched_view_stays_fresh_and_is_the_same_with_the_daemon_down(repo):
    def pair(*arguments):
        return subprocess.run(["pair", *arguments], cwd=repo, check=True, capture_output=True, text=True).stdout

    client.start()
    with Wire(repo, "chat") as chat, Wire(repo) as editor:
        assert [message["type"] for message in chat.request("view", name="memory")] == ["view", "ack", "done"]
        editor.command("decide use SQLite")
        assert "Decision 1: use SQLite" in json.dumps(chat.until("view")[-1])

        chat.request("view", name="now")
        editor.command("goal cap the delay")
        chat.command("now")
        card = chat.last("message")["text"]
        watched = chat.last("view")
        assert "view.name" in chat.request("view", name="later")[0]["text"]
        chat.request("view")
        assert "view" not in [message["type"] for message in chat.request("command", text="decide use WAL")]
    client.stop()

    assert watched["goal"]["basis"] == "stated"
    assert [(old["text"], old["basis"]) for old in watched["goal"]["superseded"]] == [
        ("reconnect after sleep", "observed")
    ]
    assert json.loads(pair("now", "--json"))["goal"]["superseded"] == watched["goal"]["superseded"]
    assert pair("now").splitlines()[:4] == card.splitlines()[:4]
    assert pair("working") == "Nothing is running, scheduled or waiting for you.\n"
    assert client.status() is None
