"""Which constraints and conventions bear on a piece of work."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from pair.models.database import Db
from pair.models.entry import Entry, knowledge
from pair.models.knowledge import family_of
from pair.search.terms import terms

_MOST = 12
# `src/ws.py`, `ws.py`, `*.lua` or `docs/`, but neither `and/or` nor `3.11`.
_PATH = re.compile(r"[\w*./-]*[\w*]{2}\.[a-z]{1,5}\b|\*\.\w+|[\w./-]+/(?!\w)|\w+/\w+/[\w/]+")
# What is surely a file, unlike `console.log`, `Node.js` or `api.stripe.com`. Leaving a rule out is the worse mistake.
_FILE = re.compile(
    r".*[/*].*|[^A-Z].*\.js"
    r"|.*\.(?:py|pyi|ts|tsx|jsx|go|rs|c|h|cc|cpp|hpp|java|kt|rb|php|lua|sh|sql|css|html|md|toml|yaml|yml)"
)


def touching(db: Db, project: int, files: Iterable[str] = (), words: str = "") -> list[Entry]:
    """The project's constraints and conventions that touch `files` or `words`, the closest first.

    One that names no file may bear on anything, so it comes too, last, while there is room.
    """
    standing = knowledge(db, family_of(db, project), "constraint", "convention")
    if not standing:
        return []
    paths = [PurePosixPath(file) for file in (*files, *_PATH.findall(words))]
    about = set(terms(" ".join([words, *(path.stem for path in paths)])))

    def closeness(entry: Entry) -> int:
        named = _PATH.findall(entry.text)
        if any(_covers(name, path) for name in named for path in paths):
            return len(about) + 2
        return len(about.intersection(terms(_PATH.sub(" ", entry.text)))) + (not any(map(_FILE.fullmatch, named)))

    ranked = sorted(((closeness(entry), entry.slot, entry) for entry in standing), key=lambda scored: scored[:2])
    return [entry for close, _, entry in reversed(ranked) if close][:_MOST]


def listed(entries: Sequence[Entry]) -> str:
    """For a prompt or a brief."""
    return "\n".join(f"- {entry.kind.capitalize()} {entry.number}: {entry.text}" for entry in entries)


def _covers(name: str, path: PurePosixPath) -> bool:
    name = name.strip("./")
    return bool(name) and any(part.match(name) for part in (path, *path.parents))
