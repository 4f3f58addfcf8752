"""Writing a replay script a line at a time, and reading what came of it.

    day = story(files={"ws.py": "TIMEOUT = 5\n"})
    day.open("nvim").open("chat").after(minutes=1).edit("ws.py", 1, "TIMEOUT = 30").say("/end")
    played = day.play()
    assert played.states("session") == ["open", "active", "ending", "noted"]

Each line comes one second after the one before, unless `after` or `at` says otherwise.
"""

import json
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

from pair.replay.player import play
from pair.replay.script import parse

FILES = {
    "src/ws.py": "".join(f"SETTING_{number} = {number}\n" for number in range(1, 61)),
    "tests/test_ws.py": "".join(f"CASE_{number} = {number}\n" for number in range(1, 31)),
    "src/billing.py": "".join(f"RATE_{number} = {number}\n" for number in range(1, 31)),
    "docs/guide.md": "# Guide\n\nWords.\n",
}


def pytest_output(failing=(), passed=None, place="src/ws.py:42", error="AssertionError"):
    """What `pytest -q --tb=short` prints. A test without `::` is in tests/test_ws.py. The suite has four."""
    passed = max(4 - len(failing), 0) if passed is None else passed
    ids = [test if "::" in test else f"tests/test_ws.py::{test}" for test in failing]
    lines = ["F" * len(ids) + "." * passed + " [100%]"]
    if ids:
        lines.append("=" * 30 + " FAILURES " + "=" * 30)
        for test in ids:
            lines += ["_" * 20 + f" {test.rpartition('::')[2]} " + "_" * 20, f"{place}: in check", f"E   {error}"]
        lines.append("=" * 20 + " short test summary info " + "=" * 20)
        lines += [f"FAILED {test} - {error}" for test in ids]
    counts = [f"{count} {word}" for count, word in ((len(ids), "failed"), (passed, "passed")) if count]
    return "\n".join([*lines, f"{', '.join(counts)} in 0.05s", ""])


class Story:
    def __init__(self, scratch, files=FILES, branch="fix/reconnect-after-sleep", start="2026-10-20T09:00:00", **config):
        self.scratch = scratch
        self.lines = [{"project": "hookd", "branch": branch, "files": files, "config": {"board": None, **config}}]
        self.now = datetime.fromisoformat(start)
        self._step = timedelta(0)

    def after(self, **span):
        self._step = timedelta(**span)
        return self

    def at(self, time):
        """`17:30`, on the same day, or a whole date and time."""
        self._step = datetime.fromisoformat(time if "T" in time else f"{self.now.date()}T{time}") - self.now
        return self

    def do(self, what, **fields):
        self.now, self._step = self.now + self._step, timedelta(seconds=1)
        self.lines.append({"at": self.now.isoformat(), "do": what, **fields})
        return self

    def open(self, client, **fields):
        return self.do("open", client=client, **fields)

    def close(self, client):
        return self.do("close", client=client)

    def move(self, file, line):
        return self.do("move", file=file, line=line)

    def edit(self, file, line, text="changed = True", **fields):
        return self.do("edit", file=file, line=line, text=text, **fields)

    def save(self, file):
        return self.do("save", file=file)

    def run(self, command, exit=0, output="", **fields):
        return self.do("run", command=command, exit=exit, output=output, **fields)

    def pytest(self, *failing, command="pytest -q", hidden=False, **shape):
        return self.run(command, int(bool(failing)), pytest_output(failing, **shape), hidden=hidden)

    def agent(self, stage="call", **fields):
        return self.do("agent", stage=stage, **fields)

    def commit(self, message):
        return self.do("commit", message=message)

    def say(self, text):
        return self.do("say", text=text)

    def meanwhile(self, text):
        """Say it while the work of the line before is still under way."""
        return self.after(seconds=0).do("say", text=text, meanwhile=True)

    def ex(self, text):
        return self.do("ex", text=text)

    def restart(self):
        return self.do("restart")

    def wait(self, **span):
        return (self.after(**span) if span else self).do("wait")

    @property
    def text(self):
        return "".join(json.dumps(line) + "\n" for line in self.lines)

    def play(self):
        return Played(play(parse(self.text.encode(), "story"), self.scratch))


class Played:
    def __init__(self, player):
        self.player = player
        self.entries = player.transcript.entries
        self.chat = "\n".join(player.transcript.chat_lines())

    def messages(self, containing="", surface="chat"):
        return [entry for entry in self.entries if entry.get("surface") == surface and containing in entry["text"]]

    def said(self, containing="", surface="chat"):
        return [entry["text"] for entry in self.messages(containing, surface)]

    def transitions(self, machine, id=None):
        return [entry for entry in self.entries if entry.get("machine") == machine and id in (None, entry["id"])]

    def states(self, machine, id=1):
        return [entry["to"] for entry in self.transitions(machine, id)]

    def when(self, machine, state, id=1):
        """The clock time at which the row first reached `state`."""
        return next(entry["at"][11:] for entry in self.transitions(machine, id) if entry["to"] == state)

    def received(self, kind, client="nvim"):
        """The protocol messages of that type which clients of that kind were sent."""
        clients = [opened for opened in self.player.clients if opened.kind == client]
        return [message for opened in clients for message in opened.received if message["type"] == kind]

    def rows(self, query):
        with closing(sqlite3.connect(self.player.data / "sessions.sqlite")) as connection:
            return connection.execute(query).fetchall()

    @property
    def timeline(self):
        """Both surfaces and the session machine, with times: what a snapshot holds."""
        lines = []
        for entry in self.entries:
            at = entry["at"][5:].replace("T", " ")
            if entry["type"] == "message":
                text = entry["text"] + (f"\n·· {entry['actions']}" if "actions" in entry else "")
                lines.append(f"{at} {entry['surface']}| " + text.replace("\n", "\n" + " " * 19 + "| "))
            elif entry["machine"] == "session":
                lines.append(f"{at} session {entry['id']} → {entry['to']}")
        return "\n".join(lines)
