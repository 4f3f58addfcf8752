"""How long a debrief with no model takes in a very large repository, beside `git status` there."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from workday import editor_in, scratch_home

# 200 lines.
MODULE = "".join(
    f"def step_{number}(rows):\n    total = sum(rows)\n    return total + {number}\n\n\n" for number in range(40)
)


def big_debrief(root: Path, files: int) -> None:
    for number in range(files):
        (root / f"part_{number // 200}").mkdir(parents=True, exist_ok=True)
        (root / f"part_{number // 200}/file_{number}.py").write_text(f"{number % 200}\n")
    changed = [root / f"part_{number}/module.py" for number in range(files // 1000)]
    for file in changed:
        file.write_text(MODULE)
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for arguments in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "All"], ["status"]):
        subprocess.run(["git", *arguments], cwd=root, check=True, stdout=subprocess.DEVNULL)
    statuses, debriefs = [], []
    with editor_in(root) as (editor, _):
        for turn in range(7):
            editor.request({"type": "command", "text": "new"})
            for file in changed:
                file.write_text(MODULE.replace("+ 7", f"+ 1{turn}"))
            editor.request({"type": "save", "file": str(root / "part_0/file_0.py")})
            began = time.perf_counter()
            subprocess.run(["git", "status", "--short"], cwd=root, check=True, capture_output=True)
            between = time.perf_counter()
            editor.request({"type": "command", "text": "end"})
            statuses.append(between - began)
            debriefs.append(time.perf_counter() - between)
    status, debrief = (1000 * statistics.median(found) for found in (statuses, debriefs))
    print(
        f"{len(changed)} of {files:,} files changed: debrief {debrief:.0f} ms; git status {status:.0f} ms (target +500)"
    )


def main() -> None:
    for files in [int(given) for given in sys.argv[1:]] or (50_000, 500_000):
        with scratch_home() as scratch:
            big_debrief(scratch / "big", files)


if __name__ == "__main__":
    main()
