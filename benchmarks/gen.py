"""How often a real model's `/gen here` is usable: each request is replayed, taken and saved, and then checked.

    scripts/live-model --model 1.7B -- .venv/bin/python benchmarks/gen.py

Usable means that the file, exactly as taken, passes the request's check. The model's code is run to find that out.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from live_model import live_model

from pair.config import ModelConfig
from pair.replay.player import play
from pair.replay.script import parse

MODULE = '"""Small tools."""\n\nimport re\n\n\ndef double(number):\n    return number * 2\n\n\n\n'
# The file, whose last line the cursor is on; the request; and the check.
CASES = [
    (MODULE, "a function clamp(value, low, high)", "[clamp(n, 1, 5) for n in (0, 3, 9)] == [1, 3, 5]"),
    (MODULE, "a function mean(numbers) that returns 0 for an empty list", "(mean([]), mean([1, 2])) == (0, 1.5)"),
    (MODULE, "a function is_leap(year)", "[is_leap(y) for y in (1900, 2000, 2023, 2024)] == [0, 1, 0, 1]"),
    (
        MODULE,
        "a function chunks(items, size) that returns a list of lists of at most size items",
        "chunks([1, 2, 3], 2) == [[1, 2], [3]]",
    ),
    (
        MODULE,
        "a function slug(title): lower case, with each run of other characters than letters and digits as one hyphen",
        "slug('Hello,  World 2') == 'hello-world-2'",
    ),
    (MODULE, "a function unique(items) that drops repeats and keeps the order", "unique([3, 1, 3, 2, 1]) == [3, 1, 2]"),
    (
        MODULE,
        "a function clock(seconds) that returns a string of minutes and seconds, such as 2:05",
        "(clock(125), clock(9)) == ('2:05', '0:09')",
    ),
    (
        MODULE,
        "a function word_counts(text) that returns a dict from each word to its count",
        "word_counts('a b a') == {'a': 2, 'b': 1}",
    ),
    (
        "def largest_even(numbers):\n\n",
        "return the largest even number, or None",
        "(largest_even([4, 7, 2]), largest_even([1])) == (4, None)",
    ),
    ("def initials(name):\n\n", "return the first letter of each word, in upper case", "initials('ada king') == 'AK'"),
]


def attempt(model: ModelConfig, scratch: Path, text: str, request: str, check: str) -> tuple[str, str]:
    """The outcome, and what Pair said last."""
    config = {"model": model.model_dump(by_alias=True, exclude_unset=True), "plan": False, "board": None}
    steps: list[dict[str, object]] = [
        {"do": "move", "file": "tools.py", "line": text.count("\n")},
        {"do": "say", "text": f"/gen here {request}"},
        {"do": "ex", "text": "Pair accept"},
        {"do": "save", "file": "tools.py"},
    ]
    lines: list[dict[str, object]] = [{"project": "tools", "files": {"tools.py": text}, "config": config}]
    lines += [{"at": f"2026-10-20T09:00:0{second}", **step} for second, step in enumerate(steps)]
    player = play(parse("\n".join(map(json.dumps, lines)).encode(), "gen"), scratch)
    said = "\n".join(player.transcript.chat_lines()[2:])
    if (player.root / "tools.py").read_text() == text:
        return "no code", said
    program = f"from tools import *\nassert {check}"
    try:
        ran = subprocess.run(
            [sys.executable, "-c", program], cwd=player.root, stdin=subprocess.DEVNULL, capture_output=True, timeout=20
        )
    except subprocess.TimeoutExpired:
        return "wrong", said
    return "wrong" if ran.returncode else "usable", said


def main() -> None:
    model = live_model(timeout_seconds=600)
    outcomes: Counter[str] = Counter()
    began = time.monotonic()
    for case in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            outcome, said = attempt(model, Path(scratch), *case)
        outcomes[outcome] += 1
        print(f"== {outcome}: {case[1]}\n{said}\n", flush=True)
    print(
        f"{model.model}: usable {outcomes['usable']} of {len(CASES)} · wrong {outcomes['wrong']} · "
        f"no code {outcomes['no code']} · {(time.monotonic() - began) / len(CASES):.0f} s a request"
    )


if __name__ == "__main__":
    main()
