"""The longest that an edit waits for its commit while the daemon does slow work.

    python benchmarks/busy.py [LINES]

The project has a year of sessions and LINES imported lines of recall. An editor sends an edit every 50 ms for three
seconds, pauses for ten, and starts over, until the slow work is done.
"""

import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from recall import generate
from workday import editor_in, histories, milliseconds_to_commit

from pair import paths
from pair.daemon import client
from pair.readers.clip import Clip

BURST_EDITS = 60
PAUSE_SECONDS = 10


def measure(name: str, editor: client.Connection, root: Path, work: Callable[[], object]) -> None:
    worker, waits, began = threading.Thread(target=work), [], time.perf_counter()
    worker.start()
    while worker.is_alive():
        edit = {"type": "edit", "file": str(root / "src/part_0.py"), "hunks": [_HUNK]}
        waits.append(milliseconds_to_commit(editor, edit))
        worker.join(0.05 if len(waits) % BURST_EDITS else PAUSE_SECONDS)
    slow = sum(wait > 50 for wait in waits)
    seconds = time.perf_counter() - began
    print(f"{name} ({seconds:.1f} s): longest wait {max(waits):.0f} ms (target 50); {slow} of {len(waits)} were over")


_HUNK = {"first": 1, "removed": 1, "added": 1, "lines": ["changed = True"]}


def main() -> None:
    lines = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    days = histories()
    _, root = next(days)
    history = paths.data_folder().with_name("history.jsonl")
    generate(history, lines)
    # Every client keeps the head and the tail of a long output.
    output = Clip()
    output.add(b"".join(b"tests/test_all.py::test_%d PASSED\n" % number for number in range(270_000)))
    run = {"type": "run", "command": "pytest -v", "exit": 0, "output": output.bytes().decode()}

    with editor_in(root) as (editor, _), client.Connection(timeout_seconds=600) as other:
        other.hello(str(root))

        def command(text: str) -> Callable[[], object]:
            return lambda: other.request({"type": "command", "text": text})

        def import_history() -> None:
            subprocess.run(["pair", "memory", "import", history], cwd=root, check=True, capture_output=True)

        measure("nothing", editor, root, lambda: time.sleep(2))
        measure("reading 10 MB of output, five times", editor, root, lambda: [other.request(run) for _ in range(5)])
        measure("ending a session", editor, root, command("end"))
        measure(f"importing {lines:,} lines", editor, root, import_history)
        command("decide Keep the queue in SQLite")()
        measure("forgetting an entry", editor, root, command("forget 1"))
        measure("forgetting a session", editor, root, command("forget session --yes"))


if __name__ == "__main__":
    main()
