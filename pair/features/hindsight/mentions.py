"""The entries of recall that are about one definition, and how each reads in its history."""

import re
import sqlite3
from typing import NamedTuple

from pair.models.entry import KNOWLEDGE, Entry, entries_at, knowledge_slots
from pair.phrasing import clipped, one_line
from pair.search.candidates import ProjectIndex
from pair.search.commit_search import HISTORY
from pair.search.terms import terms

_LOOKED_AT = 300
_CHARS = 240
_KINDS = {"change": "", "attempt": "", "finding": "found: ", "error": "failed: "}


class Subject(NamedTuple):
    file: str
    # Empty for lines that are in no definition.
    name: str

    def is_named_in(self, text: str) -> bool:
        return re.search(rf"(?<!\w){re.escape(self.name or self.file)}(?!\w)", text) is not None

    def is_meant_by(self, text: str) -> bool:
        """A name that is also a plain word, such as `close`, must be written as code or come with its file."""
        is_plain = self.name.isalpha() and self.name[1:].islower()
        as_code = re.search(rf"[`.]{re.escape(self.name)}(?!\w)|(?<!\w){re.escape(self.name)}\(", text)
        return self.is_named_in(text) and bool(not is_plain or as_code or self.file.rpartition("/")[2] in text)


def mentions(connection: sqlite3.Connection, family: int, subject: Subject, commits: list[str]) -> list[Entry]:
    """Knowledge that names it or cites one of its commits, then what sessions did to it. Each the newest first."""
    index = ProjectIndex(connection, family)
    wanted = " AND ".join(f'"{term}"' for term in terms(subject.name or subject.file) or terms(subject.file))
    slots = index.matching(wanted, index.everything, _LOOKED_AT) if wanted else []
    query = "SELECT slot FROM entry WHERE slot BETWEEN ? AND ? ORDER BY slot DESC"
    known = entries_at(connection, [slot for (slot,) in connection.execute(query, knowledge_slots(family))])
    cited = tuple(commit[:7] for commit in commits)
    return [
        *(one for one in known if subject.is_meant_by(one.paragraph) or (one.commit or "").startswith(cited)),
        *(one for one in entries_at(connection, slots) if subject.name and _is_about(one, subject)),
    ]


def _is_about(entry: Entry, subject: Subject) -> bool:
    if entry.kind in ("change", "attempt"):
        # An attempt's diff also names what the changed lines only call.
        words = entry.text.partition("\n")[0] if entry.kind == "attempt" else entry.text
        return subject.file in entry.text and subject.is_named_in(words)
    return entry.kind in _KINDS and subject.is_meant_by(entry.text)


def told(entry: Entry, subject: Subject) -> str:
    if entry.session == HISTORY:
        title, _, body = entry.text.partition("\n")
        why = clipped(one_line(body), _CHARS)
        return f"{(entry.commit or '')[:7]} {title} ({entry.author})\n{why}".strip()
    if entry.kind in KNOWLEDGE:
        standing = ", superseded" if entry.superseded_by else ""
        standing += "" if subject.is_meant_by(entry.paragraph) else f", which cites {(entry.commit or '')[:7]}"
        return f"{entry.kind} {entry.number}{standing}: {clipped(one_line(entry.paragraph), _CHARS)}"
    lines = entry.text.split("\n")
    words = "; ".join(filter(subject.is_named_in, lines)) if entry.kind == "change" else lines[0]
    return f"{_KINDS[entry.kind]}{clipped(words, _CHARS)}" + (f" (goal: {one_line(entry.goal)})" if entry.goal else "")
