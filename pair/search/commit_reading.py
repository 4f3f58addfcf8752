"""Reading commits from git as rows for recall's index: masked, and with their search terms."""

import hashlib
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pair.git.runner import git_bytes
from pair.phrasing import clipped
from pair.privacy.cleaning import cleaned
from pair.search.terms import terms

_SUBJECT_CHARS, _BODY_CHARS, _FILES = 300, 4000, 20
# Git allows no NUL in a message or a path, and no path is empty: so two of them start a commit.
_FORMAT = "--format=%x00%x00%H%x00%at %aN%x00%s%x00.%b"
_COMMIT = re.compile(r"\0\0+([0-9a-f]{40,64})\0(-?\d*) ([^\0]*)\0([^\0]*)\0\.([^\0]*)((?:\0[^\0]+)*)")
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40,64})")
_SIGNATURES = re.compile(r"^(?:[\w-]+-[Bb]y|Change-Id|Cc|git-svn-id): .*\n?", re.MULTILINE)
_LATEST_SECONDS = 2**33


class CommitRow(NamedTuple):
    """The columns of `recall_commit`, but for its slot and its project."""

    hash: str
    identity: str
    at: str
    author: str
    subject: str
    body: str
    files: str
    reverts: str | None
    subject_terms: str
    body_terms: str
    other_terms: str


def read_commits(root: Path, hashes: list[str]) -> list[CommitRow]:
    """Those commits, with their files named from `root`."""
    options = "-z", "--no-walk=unsorted", "--stdin", "--name-only", "--no-renames", "--relative", "--no-notes", _FORMAT
    logged = git_bytes(root, "log", *options, stdin="\n".join(hashes).encode()).decode(errors="replace")
    return [_row(*found) for found in _COMMIT.findall(logged)]


def _row(commit: str, seconds: str, author: str, subject: str, body: str, names: str) -> CommitRow:
    at = datetime.fromtimestamp(min(max(int(seconds or 0), 0), _LATEST_SECONDS), UTC).replace(tzinfo=None)
    identity = hashlib.sha256(f"{seconds} {subject}".encode()).hexdigest()[:20]
    reverts = _REVERTS.search(body)
    # Masked before it is cut, since half a secret would not be known for one.
    subject, author = clipped(cleaned(subject), _SUBJECT_CHARS), cleaned(author)
    body = clipped(cleaned(_SIGNATURES.sub("", body)).strip(), _BODY_CHARS) if body.strip() else ""
    files = cleaned("\n".join([name.removeprefix("\n") for name in names.split("\0") if name.strip()][:_FILES]))
    searched = (" ".join(terms(text)) for text in (subject, body, f"{author}\n{files}"))
    stored_at = at.isoformat(" ", "microseconds")
    return CommitRow(commit, identity, stored_at, author, subject, body, files, reverts and reverts[1], *searched)
