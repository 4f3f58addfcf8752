"""Replays the commits of any git repository as sessions, and judges each note against the commit's diff.

    python benchmarks/notes.py [--commits N] [--skip N] [--show] REPOSITORY...

Each session starts at a commit's parent in a scratch clone. The commit's changes are then written to the files and
left uncommitted, so that no subject stands for them, and the session ends. The names are taken from the note's own
text, and `note_oracle.py` judges them with git and Universal Ctags. Merges are passed over.
"""

import argparse
import re
import subprocess
from collections import Counter
from pathlib import Path

from note_oracle import Commit
from workday import scratch_home

from pair.daemon import client

# What a note quotes, and the values that it gives, are not names.
NO_NAMES = re.compile(
    r': ".*|(is now| =) .*?(?=, and | \(/last|\.?$| in \S+(, and | \(/last|\.$))|(has|see to) ".*'
    r"|, in \S+:\d+\.$|`make`| \(/last all has \d+ more\)"
)
WORDS_OF_PAIR = frozenset(
    re.findall(
        r"\S+",
        "✓ ○ open Tomorrow first added changed removed renamed moved reordered reformatted the test tests to from "
        "in and more files change changes not run yet commit go on with last edit finish is unfinished like it a "
        "left debug print breakpoint skipped focused so other do does parse imports of comments finished "
        "cleared TODO ran which passed where you off again parses no longer took focus fix syntax error ",
    )
)


def names_in(note: str) -> list[str]:
    """Every word or quoted title in the note that is not Pair's own wording."""
    names = []
    for line in note.splitlines():
        for title, word in re.findall(r'"(.+?)"(?=[,.;]| |$)|([^\s,;]+)', NO_NAMES.sub("", line)):
            name = title or word.rstrip(".:").removesuffix("()")
            if title or not ({name, name.lower()} & WORDS_OF_PAIR or name.isdigit() or name.endswith("/") or not name):
                names.append(name)
    return list(dict.fromkeys(names))


def git(root: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def note_for(clone: Path, commit: str) -> str:
    git(clone, "checkout", "-qf", "--detach", f"{commit}^")
    git(clone, "clean", "-qfdx")
    with client.Connection(timeout_seconds=120) as chat:
        chat.request({"type": "hello", "protocol": client.PROTOCOL, "client": "chat", "cwd": str(clone)})
        git(clone, "read-tree", "-u", "--reset", commit)
        git(clone, "reset", "-q")
        chat.request({"type": "run", "command": "make", "exit": 0, "output": ""})
        said = chat.request({"type": "command", "text": "end"})
        # Each commit is judged alone, with no loose end carried over from another.
        chat.request({"type": "command", "text": "forget project --yes"})
    return str(next(one["text"] for one in said if one.get("kind") == "debrief").partition("\n")[2])


def measure(repository: Path, commits: int, skip: int, show: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    with scratch_home() as scratch:
        git(scratch, "clone", "-q", "--shared", str(repository), "clone")
        clone = scratch / "clone"
        listed = git(clone, "rev-list", "--min-parents=1", "--max-parents=1", f"-n{commits}", f"--skip={skip}", "HEAD")
        client.start()
        try:
            for commit in listed.split():
                note, truth = note_for(clone, commit), Commit(clone, commit)
                verdict = truth.judge(names_in(note))
                is_telling = any(truth.is_changed_definition(name) for name in verdict.changed)
                counts.update(notes=1, code=truth.changes_code, telling=truth.changes_code and is_telling)
                counts.update(names=len(verdict.changed) + len(verdict.unchanged), false=len(verdict.unchanged))
                if show or verdict.unchanged:
                    print(f"{git(clone, 'log', '-1', '--format=%h %s', commit)}{note}")
                    print(f"NOT CHANGED: {verdict.unchanged}\n" if verdict.unchanged else "")
        finally:
            client.stop()
    return counts


def report(name: str, counts: Counter[str]) -> None:
    share = counts["telling"] / max(counts["code"], 1)
    print(
        f"{name}: {counts['telling']} of {counts['code']} notes for commits that change code name a definition that "
        f"changed ({share:.0%}; target 90%); "
        f"{counts['false']} of {counts['names']} names in {counts['notes']} notes did not"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=40)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print every note")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for repository in options.repositories:
        counts = measure(repository.resolve(), options.commits, options.skip, options.show)
        report(str(repository), counts)
        total += counts
    report("All", total)


if __name__ == "__main__":
    main()
