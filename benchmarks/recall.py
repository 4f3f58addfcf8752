"""Recall's speed and an import's cost, over a generated history that is all in one project.

    python benchmarks/recall.py [LINES...]

Words follow Zipf's law, and each session dwells on a few of them. A query is a question made of some words of a random
line, so common words are as frequent in queries as in the text. During the import, a second connection writes as the
daemon does, and its waits for the lock are measured.
"""

import json
import os
import random
import re
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

import psutil

from pair.models import database
from pair.search.deleting import scrub
from pair.search.search import search

VOCABULARY = 50_000
# The commonest words of a language are stop words, which the fillers stand for.
STOP_RANKS = 20
FILLERS = ["the", "we", "to", "it", "is", "a", "in", "that", "and", "for"]
QUERIES = 500
PLAIN_QUERIES = 60
START = datetime(2020, 1, 1, tzinfo=UTC)


def generate(file: Path, lines: int) -> tuple[list[tuple[str, str]], datetime]:
    """Write the history. Returns the queries, each with its line's id, and the time of the last line."""
    rng = random.Random(1)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aiou"]
    words = list(dict.fromkeys("".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(3 * VOCABULARY)))
    words = words[:VOCABULARY]
    ranks = list(accumulate(1 / (STOP_RANKS + rank) for rank in range(len(words))))
    asked, queries = set(rng.sample(range(lines), min(QUERIES, lines))), []
    with file.open("w") as stream:
        for number in range(lines):
            session, position = divmod(number, 50)
            if not position:
                topic = rng.choices(words, cum_weights=ranks, k=10)
            said = rng.choices(words, cum_weights=ranks, k=rng.randint(4, 20)) + rng.sample(topic, 2)
            text = " ".join(f"{rng.choice(FILLERS)} {word}" for word in said)
            at = START + timedelta(hours=3 * session, minutes=position)
            line = {"id": f"m{number}", "kind": "chat", "session": f"s{session}", "at": at.isoformat()}
            print(json.dumps({**line, "speaker": ("you", "pair")[number % 2], "text": text}), file=stream)
            if number in asked:
                when = f" in {at:%Y-%m}" if rng.random() < 0.1 else ""
                queries.append((f"why did we {' the '.join(rng.sample(said, rng.randint(3, 6)))}{when}?", line["id"]))
    return queries, at


def run_import(home: Path, history: Path) -> None:
    waits, peak = [], 0
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with closing(database.connect(home / "sessions.sqlite", 60)) as live:
        live.execute("CREATE TABLE event (at)")
        command = [sys.executable, "-m", "pair", "memory", "import", str(history)]
        child = psutil.Popen(command, cwd=home, env={**os.environ, "PAIR_HOME": str(home)}, stdout=subprocess.DEVNULL)
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            asked = time.perf_counter()
            live.execute("INSERT INTO event VALUES (?)", (asked,))
            if live.execute("SELECT count(*) FROM recall_project").fetchone()[0]:
                waits.append(time.perf_counter() - asked)
            time.sleep(0.05)
    if child.returncode:
        sys.exit("The import failed.")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"  import: {time.perf_counter() - began:.0f} s, {cpu:.0f} s of CPU, at most {peak / 1e6:.0f} MB")
    print(f"  another writer's commit meanwhile: {spread(waits)}")
    print(f"  database: {(home / 'sessions.sqlite').stat().st_size / 1e6:.0f} MB")


def run_queries(home: Path, queries: list[tuple[str, str]], now: datetime) -> None:
    wall, cpu, found = [], [], 0
    with closing(database.connect(home / "sessions.sqlite")) as connection:
        for query, wanted in queries:
            began, began_cpu = time.perf_counter(), time.process_time()
            hits = search(connection, 1, query, 5, now)
            wall.append(time.perf_counter() - began)
            cpu.append(time.process_time() - began_cpu)
            found += any(hit.entry.id == wanted for hit in hits)
    print(f"  search, wall: {spread(wall)}")
    print(f"  search, CPU:  {spread(cpu)}")
    print(f"  the query's own line is in the top 5: {found / len(queries):.1%}")


def run_plain_fts5(history: Path, queries: list[tuple[str, str]]) -> None:
    """The baseline: one Porter-stemmed table, the query's words joined by OR, and BM25."""
    wall, found = [], 0
    with closing(sqlite3.connect(history.with_name("plain.sqlite"))) as connection, history.open() as lines:
        connection.execute("CREATE VIRTUAL TABLE line USING fts5(id UNINDEXED, text, tokenize = porter)")
        with connection:
            connection.executemany("INSERT INTO line VALUES (:id, :text)", map(json.loads, lines))
        for query, wanted in queries[:PLAIN_QUERIES]:
            match, began = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)), time.perf_counter()
            hits = connection.execute("SELECT id FROM line(?) ORDER BY rank LIMIT 5", (match,)).fetchall()
            wall.append(time.perf_counter() - began)
            found += (wanted,) in hits
    print(f"  plain FTS5, wall: {spread(wall)}; own line in the top 5: {found / len(wall):.1%}")


def spread(seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    figures = {"p50": cuts[49], "p95": cuts[94], "p99": cuts[98], "most": max(seconds)}
    return ", ".join(f"{name} {1000 * value:.1f} ms" for name, value in figures.items())


def main() -> None:
    for lines in [int(argument) for argument in sys.argv[1:]] or [100_000, 1_000_000]:
        print(f"{lines:,} lines")
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch)
            queries, now = generate(home / "history.jsonl", lines)
            run_import(home, home / "history.jsonl")
            run_queries(home, queries, now)
            run_plain_fts5(home / "history.jsonl", queries)
            began = time.perf_counter()
            scrub(home / "sessions.sqlite")
            print(f"  scrubbing the file, as forgetting does: {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    main()
