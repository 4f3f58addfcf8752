"""Reading commits and file versions out of git's object store. These functions block, so call them from a thread."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from pair.git.runner import git_blocking, git_bytes
from pair.repository import repository_of

_RAW_EDIT = re.compile(r"(\w{40,})\0|:\d+ (\d+) (\w+) (\w+) (?:[RC]\d+\0([^\0]*)|\w)\0([^\0]*)\0")
_RAW = "--raw", "-z", "--no-abbrev", "--relative", "--no-ext-diff", "--ignore-submodules", "-M"
_STASHES = 10
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


class Edit(NamedTuple):
    """What one commit did to one file. A blob's id is empty where the file did not exist."""

    commit: str
    path: str
    old_blob: str
    new_blob: str
    renamed_from: str | None


class Blob(NamedTuple):
    id: str
    size: int


def head_and_stashes(folder: Path) -> tuple[str, dict[str, str]]:
    """HEAD's commit, which is empty before the first one, and the newest stashes' messages by their commits."""
    found = git_bytes(folder, "cat-file", "--batch-check", stdin=b"HEAD\nrefs/stash\n").decode().splitlines()
    head, stash = ("" if line.endswith("missing") else line.split()[0] for line in found)
    listed = git_blocking(folder, "log", "-g", f"-n{_STASHES}", "--format=%H %s", "refs/stash", "--") if stash else ""
    return head, {line.partition(" ")[0]: line.partition(" ")[2] for line in listed.split("\n") if line}


def stashes_by_branch(folder: Path) -> dict[str, str]:
    """The commit of the newest stash that was made on each branch."""
    stashes = reversed(head_and_stashes(folder)[1].items())
    return {made[1]: commit for commit, message in stashes if (made := re.match(r"(?:WIP on|On) (\S+):", message))}


def tip_of(folder: Path, branch: str) -> str:
    """Empty when there is no such branch."""
    found = git_bytes(folder, "cat-file", "--batch-check", stdin=_lines([f"refs/heads/{branch}"])).decode().split()
    return found[0] if found[1:2] == ["commit"] else ""


def operation_under_way(folder: Path) -> str | None:
    """`rebase`, `merge`, `cherry-pick`, `revert` or `bisect`."""
    repository = repository_of(folder)
    return next(
        (name for file, name in _OPERATIONS.items() if repository and (repository.git_folder / file).exists()), None
    )


def untracked_in(folder: Path, names: Sequence[str]) -> list[str]:
    """The files in untracked folders, which `git status` names only as a whole."""
    within = (f":(literal){name or '.'}" for name in names)
    listed = git_blocking(folder, "ls-files", "-z", "--others", "--exclude-standard", "--", *within)
    return [name for name in listed.split("\0") if name and not name.endswith("/")]


def edits_of(folder: Path, commits: Sequence[str], *, with_merges: bool = False) -> list[Edit]:
    """What `commits` did to the files under `folder`, in the order given. One that does not exist is passed over."""
    if not commits:
        return []
    merges = ("-m", "--first-parent") if with_merges else ("--no-merges",)
    options = "--no-walk=unsorted", "--ignore-missing", "--root", "--format=%H", *merges, *_RAW
    return _edits(git_blocking(folder, "log", *options, *commits, "--"))


def edits_between(folder: Path, old: str, new: str) -> list[Edit]:
    return _edits(git_blocking(folder, "diff-tree", "-r", *_RAW, old, new, "--")) if old and new and old != new else []


def staged_edits(folder: Path) -> list[Edit]:
    """What the index has that HEAD has not, or before the first commit all that it has."""
    return _edits(git_blocking(folder, "diff", "--cached", *_RAW, "--"))


def deleted_files(folder: Path) -> list[str]:
    """The files that were deleted or moved away since the last commit, whether or not that is staged."""
    staged = (edit.renamed_from if edit.new_blob else edit.path for edit in staged_edits(folder))
    return [name for name in (*staged, *git_blocking(folder, "ls-files", "-z", "--deleted").split("\0")) if name]


def reachable(folder: Path, commits: Sequence[str], head: str) -> list[str]:
    """Those of `commits` that `head` is built on."""
    others = [commit for commit in commits if commit != head]
    lacking = git_blocking(folder, "rev-list", *others, "--not", head, "--").split() if others and head else []
    return [commit for commit in commits if commit not in lacking]


def find_blobs(folder: Path, names: Collection[str]) -> dict[str, Blob]:
    """For each name, such as `COMMIT:./FILE` or a blob's id, that names a blob."""
    asked = [name for name in names if "\n" not in name]
    answers = git_bytes(folder, "cat-file", "--batch-check", stdin=_lines(asked)).split(b"\n") if asked else []
    found = zip(asked, (re.fullmatch(rb"(\w+) blob (\d+)", answer) for answer in answers), strict=False)
    return {name: Blob(blob[1].decode(), int(blob[2])) for name, blob in found if blob}


def read_blobs(folder: Path, blobs: Sequence[Blob]) -> dict[str, bytes]:
    """The contents of each, by its id."""
    stream = git_bytes(folder, "cat-file", "--batch", stdin=_lines([blob.id for blob in blobs])) if blobs else b""
    contents, end = {}, -1
    for blob in blobs:
        start = stream.index(b"\n", end + 1) + 1
        end = start + blob.size
        contents[blob.id] = stream[start:end]
    return contents


def _lines(names: Sequence[str]) -> bytes:
    return os.fsencode("".join(f"{name}\n" for name in names))


def _edits(raw: str) -> list[Edit]:
    edits, commit = [], ""
    for heading, _, old, new, renamed_from, path in _RAW_EDIT.findall(raw):
        if heading:
            commit = heading
        else:
            edits.append(
                Edit(commit, path, old if old.strip("0") else "", new if new.strip("0") else "", renamed_from or None)
            )
    return edits
