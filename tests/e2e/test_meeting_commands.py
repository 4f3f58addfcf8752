"""`pair meeting`, as a script would call it."""

import json
import subprocess
from datetime import datetime, timedelta

from click.testing import CliRunner

from pair.daemon import client
from pair.ui.cli.meeting import meeting
from tests.support.agenda import calendar, event


def test_notes_are_accepted_and_reach_the_brief_with_the_daemon_down(home, repo, tmp_path):
    def pair(*arguments):
        return subprocess.run(["pair", "meeting", *arguments], cwd=repo, capture_output=True, text=True)

    (repo / "talk.txt").write_text("Host: Hello.\nHost: We decided to retry the queue.\nI'll review it in 2 hours.\n")
    found = json.loads(pair("notes", "talk.txt", "--json").stdout)["findings"]
    assert [(one["kind"], one["source"]) for one in found] == [
        ("decision", "talk.txt:2, Host"),
        ("commitment", "talk.txt:3, Host"),
    ]
    assert pair("accept", "all").stdout.startswith("Decision 1 is kept")
    assert client.stop()

    last = (datetime.now().astimezone() - timedelta(hours=22)).strftime("%Y%m%dT%H%M00")
    (tmp_path / "work.ics").write_text(calendar(event("Queue review", last, "RRULE:FREQ=DAILY")))
    (home / "config.json").write_text(json.dumps({"calendars": [str(tmp_path / name) for name in ("work.ics", "x")]}))
    done = pair("brief", "--json")
    brief = json.loads(done.stdout)
    assert (brief["title"], brief["metBefore"]) == ("Queue review", True)
    assert brief["decisions"] == ["Decision 1: We decided to retry the queue."]
    assert brief["promises"][0].startswith("Promise 1: review it")
    assert done.stderr == f"pair: {tmp_path}/x: No such file or directory.\n"
    assert client.status() is None


def test_a_folder_that_pair_has_not_seen_has_an_empty_stand_up(home, repo, monkeypatch):
    monkeypatch.chdir(repo)
    printed = CliRunner().invoke(meeting, ["brief"], catch_exceptions=False).output
    assert printed.startswith("Stand-up.") and "Pair has seen nothing finished." in printed
