"""What the daemon's benchmarks share: a day of work, a history made of its copies, and an editor to send it."""

import itertools
import json
import os
import random
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import psutil

from pair import paths
from pair.daemon import client
from pair.replay.player import play
from pair.replay.script import Script, parse

DAY_EVENTS = 5000
YEAR_DAYS = 250
FILES = {f"src/part_{number}.py": "".join(f"VALUE_{line} = {line}\n" for line in range(300)) for number in range(20)}
# The tables that grow with each day's work.
HISTORY = (
    "session",
    "goal",
    "plan",
    "run",
    "check",
    "touch",
    "commit",
    "message",
    "note",
    "moment",
    "remark",
    "failure",
)
_ID_STRIDE = 100_000

Step = dict[str, Any]


def working_day(count: int, seed: int) -> Iterator[Step]:
    """Mostly typing and moving, a save every twenty events, and a test run, red half the time, every fifty."""
    dice, file, line = random.Random(seed), "src/part_0.py", 1
    for number in range(count):
        roll = dice.random()
        if roll < 0.02:
            red = dice.random() < 0.5
            test = f"tests/test_all.py::test_{dice.randrange(5)}"
            failure = f"{file}:{line}: AssertionError\nFAILED {test} - assert 0\n1 failed, "
            yield {
                "do": "run",
                "command": "pytest -q",
                "exit": int(red),
                "output": f"{failure * red}40 passed in 0.31s\n",
            }
        elif roll < 0.07:
            yield {"do": "save", "file": file}
        elif roll < 0.55:
            yield {"do": "edit", "file": file, "line": line, "text": f"changed = {number}"}
        else:
            file, line = dice.choice(list(FILES)) if roll > 0.98 else file, dice.randrange(1, 300)
            yield {"do": "move", "file": file, "line": line}


@contextmanager
def scratch_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="pair-bench-") as scratch:
        os.environ.update(HOME=f"{scratch}/user", PAIR_HOME=f"{scratch}/data")
        yield Path(scratch)


def script_of(days: int) -> Script:
    """That many days of eight hours, the last of them yesterday."""
    lines: list[Step] = [{"project": "bench", "files": FILES, "config": {"board": None}}]
    for day in range(days):
        steps = [*working_day(DAY_EVENTS - 3, seed=day + 1), {"do": "ex", "text": "Pair end"}]
        steps = [{"do": "open", "client": "nvim"}, *steps, {"do": "close", "client": "nvim"}]
        start, gap = datetime.now(UTC) - timedelta(days=days - day), timedelta(hours=8) / len(steps)
        lines += [{"at": (start + gap * at).isoformat(timespec="seconds"), **step} for at, step in enumerate(steps)]
    return parse("\n".join(map(json.dumps, lines)).encode(), "days")


def histories() -> Iterator[tuple[str, Path]]:
    """A project with a year of history, and then with ten."""
    with scratch_home() as scratch:
        root = play(script_of(days=1), scratch).root
        _add_history(range(1, YEAR_DAYS))
        yield "a year of history", root
        _add_history(range(YEAR_DAYS, 10 * YEAR_DAYS))
        yield "ten years of history", root


def _add_history(days: range) -> None:
    """Copies of the replayed day, each that many days before it."""
    with closing(sqlite3.connect(paths.database_file())) as connection, connection:
        for table in HISTORY:
            columns = connection.execute(f'SELECT name, type FROM pragma_table_info("{table}")').fetchall()
            copied = ", ".join(_shifted(name, kind) for name, kind in columns)
            first_day = "id = 1" if table == "session" else "session_id = 1"
            query = f'INSERT INTO "{table}" SELECT {copied} FROM "{table}" WHERE {first_day}'
            connection.executemany(query, [{"day": day} for day in days])


def _shifted(name: str, kind: str) -> str:
    if name == "id" or (name.endswith("_id") and name != "project_id"):
        return f'"{name}" - :day * {_ID_STRIDE}'
    return f"datetime(\"{name}\", -:day || ' days') || '.000000'" if kind == "DATETIME" else f'"{name}"'


class _Editor(client.Connection):
    """It numbers its messages as the plugin does, so that each has its receipt stored."""

    _numbers = itertools.count(1)

    def send(self, message: client.Json) -> None:
        super().send({**message, "id": next(self._numbers)})


@contextmanager
def editor_in(root: Path) -> Iterator[tuple[client.Connection, psutil.Process]]:
    daemon = psutil.Process(client.start()["pid"])
    try:
        with _Editor(timeout_seconds=60) as editor:
            who = {"client": "nvim", "sender": str(daemon.pid)}
            editor.request({"type": "hello", "protocol": client.PROTOCOL, "cwd": str(root), **who})
            yield editor, daemon
            editor.request({"type": "command", "text": "end"})
    finally:
        client.stop()


def milliseconds_to_commit(editor: client.Connection, message: client.Json) -> float:
    """Until the `ack` that follows the commit. The `done` after it also waits for the jobs that the message started."""
    began = time.perf_counter()
    editor.send(message)
    while editor.receive()["type"] != "ack":
        pass
    waited = 1000 * (time.perf_counter() - began)
    while editor.receive()["type"] != "done":
        pass
    return waited


def messages(root: Path, steps: int) -> Iterator[client.Json]:
    """What Neovim would send of a working day with that many steps, after the text of its buffers."""
    for name, text in FILES.items():
        yield {"type": "text", "file": str(root / name), "lines": text.splitlines()}
    for step in working_day(steps, seed=0):
        file = str(root / step.get("file", ""))
        if step["do"] == "edit":
            hunk = {"first": step["line"], "removed": 1, "added": 1, "lines": [step["text"]]}
            yield {"type": "activity", "kind": "typing"}
            yield {"type": "edit", "file": file, "hunks": [hunk]}
        else:
            yield {**step, "type": "cursor" if step["do"] == "move" else step["do"], "file": file}
