"""What the daemon costs: a replayed day, each event on top of a long history, idling, and a debrief in a big tree."""

import json
import os
import random
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import psutil

from pair import paths
from pair.daemon import client
from pair.replay.player import play
from pair.replay.script import parse

DAY_EVENTS = 5000
TIMED_EVENTS = 3000
YEAR_DAYS = 250
IDLE_SECONDS = 60
BIG_TREE_FILES = 50_000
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


def replay_day(scratch: Path, start: datetime) -> Path:
    steps = [{"do": "open", "client": "nvim"}, *working_day(DAY_EVENTS - 2, seed=1), {"do": "ex", "text": "Pair end"}]
    gap = timedelta(hours=8) / len(steps)
    lines = [{"project": "bench", "files": FILES, "config": {"board": None}}]
    lines += [{"at": (start + gap * number).isoformat(timespec="seconds"), **step} for number, step in enumerate(steps)]
    script = parse("\n".join(map(json.dumps, lines)).encode(), "day")
    began, cpu = time.perf_counter(), time.process_time()
    root = play(script, scratch).root
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    print(f"replay of {DAY_EVENTS} events: {seconds:.1f} s ({cpu:.1f} s of CPU; target 15)")
    return root


def add_history(days: range) -> None:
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


@contextmanager
def editor_in(root: Path) -> Iterator[tuple[client.Connection, psutil.Process]]:
    daemon = psutil.Process(client.start()["pid"])
    try:
        with client.Connection(timeout_seconds=60) as editor:
            editor.request({"type": "hello", "protocol": client.PROTOCOL, "client": "nvim", "cwd": str(root)})
            yield editor, daemon
            editor.request({"type": "command", "text": "end"})
    finally:
        client.stop()


def messages(step: Step, root: Path) -> list[client.Json]:
    file = str(root / step.get("file", ""))
    if step["do"] == "edit":
        hunk = {"first": step["line"], "removed": 1, "added": 1, "lines": [step["text"]]}
        return [{"type": "activity", "kind": "typing"}, {"type": "edit", "file": file, "hunks": [hunk]}]
    return [{**step, "type": "cursor" if step["do"] == "move" else step["do"], "file": file}]


def _read_until(editor: client.Connection, kind: str) -> None:
    while editor.receive()["type"] != kind:
        pass


def time_events(root: Path, history: str) -> None:
    """From the client's write to the `ack` that follows the commit, so a little more than the daemon's own time."""
    times = defaultdict(list)
    with editor_in(root) as (editor, daemon):
        for file, text in FILES.items():
            editor.request({"type": "text", "file": str(root / file), "lines": text.splitlines()})
        for step in working_day(TIMED_EVENTS, seed=2):
            for message in messages(step, root):
                began = time.perf_counter()
                editor.send({**message, "id": 1})
                _read_until(editor, "ack")
                times[message["type"]].append(1000 * (time.perf_counter() - began))
                _read_until(editor, "done")
        megabytes = daemon.memory_info().rss / 1e6
    every = [milliseconds for kind in times.values() for milliseconds in kind]
    print(f"with {history}, an event's p99 is {_p99(every):.1f} ms (target 5); then the daemon has {megabytes:.0f} MB")
    for kind, found in sorted(times.items()):
        print(f"  {len(found):5} {kind:8} median {statistics.median(found):4.1f}, p99 {_p99(found):4.1f}")


def _p99(found: list[float]) -> float:
    return statistics.quantiles(found, n=100, method="inclusive")[98]


def idle(root: Path) -> None:
    with editor_in(root) as (_, daemon):
        time.sleep(5)
        before = sum(daemon.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        share = 100 * (sum(daemon.cpu_times()[:2]) - before) / IDLE_SECONDS
        megabytes = daemon.memory_info().rss / 1e6
        print(f"idle with a client: {share:.2f}% of a core (target 0.1), {megabytes:.0f} MB (target 80)")


def big_debrief(root: Path) -> None:
    for number in range(BIG_TREE_FILES):
        (root / f"part_{number // 200}").mkdir(parents=True, exist_ok=True)
        (root / f"part_{number // 200}/file_{number}.py").write_text(f"{number}\n")
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for arguments in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "All"], ["status"]):
        subprocess.run(["git", *arguments], cwd=root, check=True, stdout=subprocess.DEVNULL)
    statuses, debriefs = [], []
    with editor_in(root) as (editor, _):
        for _round in range(7):
            editor.request({"type": "save", "file": str(root / "part_0/file_0.py")})
            began = time.perf_counter()
            subprocess.run(["git", "status", "--short"], cwd=root, check=True)
            between = time.perf_counter()
            editor.request({"type": "command", "text": "end"})
            statuses.append(between - began)
            debriefs.append(time.perf_counter() - between)
    status, debrief = (1000 * statistics.median(found) for found in (statuses, debriefs))
    print(f"debrief among {BIG_TREE_FILES} files: {debrief:.0f} ms; git status {status:.0f} ms (target: that + 100)")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="pair-bench-") as scratch:
        os.environ.update(HOME=f"{scratch}/user", PAIR_HOME=f"{scratch}/data")
        root = replay_day(Path(scratch), datetime.now(UTC) - timedelta(days=1))
        add_history(range(1, YEAR_DAYS))
        idle(root)
        time_events(root, "a year of history")
        add_history(range(YEAR_DAYS, 10 * YEAR_DAYS))
        time_events(root, "ten years of history")
        big_debrief(Path(scratch, "big"))


if __name__ == "__main__":
    main()
