"""How long recall takes to read git's history in a first session, and what that costs the editor.

    python benchmarks/history.py REPOSITORY [COMMITS]

The repository's own messages, authors and paths are repeated in a new one until it has COMMITS commits (10,000).
An editor sends an edit every 50 ms meanwhile. The queries are two words from each of 200 subjects.
"""

import random
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path

from workday import editor_in, scratch_home

from pair import paths
from pair.models import database
from pair.search.commit_reading import CommitRow, read_commits
from pair.search.search import search


def repeated(rows: list[CommitRow], commits: int, root: Path) -> None:
    def data(text: str) -> bytes:
        return b"data %d\n%s\n" % (len(text.encode()), text.encode())

    stream = bytearray()
    for number, row in enumerate(islice(cycle(rows), commits)):
        stream += f"commit refs/heads/main\ncommitter {row.author} <> {10**9 + 600 * number} +0000\n".encode()
        stream += data(f"{row.subject}\n\n{row.body}")
        for file in filter(None, row.files.split("\n")):
            stream += f"M 644 inline {file}\n".encode() + data(str(number))
    subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)


def main() -> None:
    source, commits = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 10_000
    hashes = subprocess.check_output(["git", "rev-list", "--no-merges", "HEAD"], cwd=source, text=True).split()
    rows = read_commits(source, hashes)
    with scratch_home() as scratch:
        root = scratch / "project"
        repeated(rows, commits, root)
        edit = {"type": "edit", "file": str(root / "new.py"), "hunks": [{"first": 1, "removed": 1, "added": 1}]}
        with editor_in(root) as (editor, daemon), closing(sqlite3.connect(paths.database_file())) as stored:
            began, first, waits, memory = time.perf_counter(), 0.0, [], 0
            while not stored.execute("SELECT 1 FROM recall_project WHERE history_tips != ''").fetchall():
                sent = time.perf_counter()
                editor.request(edit)
                waits.append(1000 * (time.perf_counter() - sent))
                memory = max(
                    memory, sum(one.memory_info().rss for one in (daemon, *daemon.children()) if one.is_running())
                )
                if not first and stored.execute("SELECT 1 FROM recall_commit LIMIT 1").fetchall():
                    first = time.perf_counter() - began
                time.sleep(0.05)
            seconds, after = time.perf_counter() - began, daemon.memory_info().rss
        print(f"{commits:,} commits in {seconds:.1f} s (target {commits / 1000:g}), the newest after {first:.1f} s")
        print(f"longest wait {max(waits[1:]):.0f} ms (target 50), after a first edit of {waits[0]:.0f} ms")
        print(f"memory: {memory >> 20} MB at most with its children, and the daemon {after >> 20} MB afterwards")
        dice, times = random.Random(0), []
        with closing(database.connect(paths.database_file())) as connection:
            for row in dice.sample([row for row in rows if " " in row.subject.strip()], 200):
                sent = time.perf_counter()
                search(
                    connection, 1, f"why did we {' '.join(dice.sample(row.subject.split(), 2))}?", 5, datetime.now(UTC)
                )
                times.append(1000 * (time.perf_counter() - sent))
        print(f"a search: p95 {statistics.quantiles(times, n=20)[-1]:.1f} ms")


if __name__ == "__main__":
    main()
