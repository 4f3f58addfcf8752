"""How long a run takes to read, for ordinary output and for the worst that fits in a clip."""

import json
import random
import resource
import statistics
import tempfile
import time
from pathlib import Path

from pair.limits import RUN_OUTPUT_HEAD_BYTES, RUN_OUTPUT_TAIL_BYTES
from pair.privacy.masking import mask
from pair.readers.clip import Clip
from pair.readers.read import read_run

RECORDINGS = Path(__file__).parent.parent / "tests/recordings"
CLIP_BYTES = RUN_OUTPUT_HEAD_BYTES + RUN_OUTPUT_TAIL_BYTES


def filled(piece: str) -> bytes:
    return (piece.encode() * (CLIP_BYTES // len(piece.encode()) + 1))[:CLIP_BYTES]


def milliseconds(command: str, exit_code: int, output: bytes, root: Path) -> float:
    """Processor time, which other work on the machine disturbs least."""
    start = time.process_time()
    read_run(command, exit_code, output, root, root, mask)
    return (time.process_time() - start) * 1000


def large_project(root: Path) -> None:
    for package in range(500):
        (root / f"p{package}").mkdir()
        for file in range(100):
            (root / f"p{package}/f{file}.go").touch()


def main() -> None:
    runs = {file.stem: json.loads(file.read_text()) for file in sorted(RECORDINGS.glob("*.json"))}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        milliseconds("true && make", 1, b"the readers are imported once", root)
        times = [milliseconds(run["command"], run["exit"], run["output"].encode(), root) for run in runs.values()]
        print(f"{len(times)} recordings: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms")

        full = {
            name: milliseconds(run["command"], run["exit"], filled(run["output"] + "\n"), root)
            for name, run in runs.items()
        }
        median, worst = statistics.median(full.values()), max(full, key=full.__getitem__)
        print(f"each repeated to a full clip: median {median:.0f} ms, worst {full[worst]:.0f} ms ({worst})")

        for name, output in {
            "random bytes": random.Random(0).randbytes(CLIP_BYTES),
            "one endless line": filled("a.py:1 "),
            "endless redraws": filled("\x1b[2K\x1b[1A\r 42% ████░░░░\n"),
            "the output of `yes`": filled("y\n"),
            "every tool at once": filled("\n".join(run["output"] for run in runs.values())),
        }.items():
            print(f"a full clip of {name}: {milliseconds('make test', 1, output, root):.0f} ms")

        clip, chunk = Clip(), filled("a line of a long log\n")[:65536]
        before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
        for _ in range(100 * 16):
            clip.add(chunk)
        spent, grown = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        print(f"clipping 100 MB: {spent * 1000:.0f} ms, peak memory grew by {grown} kB")

        large_project(root)
        lost = "".join(f"lost{number}.go:1: failed\n" for number in range(1000)).encode()
        print(f"1,000 unknown file names among 50,000 files: {milliseconds('./check', 1, lost, root):.0f} ms")


if __name__ == "__main__":
    main()
