"""Reading git: the branch, the commits made since a mark, and what is uncommitted. No read takes a lock."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import NamedTuple

from pair.git.runner import read_git

_REFLOG_ENTRIES = 500
_SKEW_SECONDS = 60
_OTHERS_COMMITS = 100
_MADE_HERE = re.compile(r"(commit|cherry-pick|revert)\b|rebase.*\((reword|squash)\)")
_MOVED_BY_JJ = "export from jj"
_ON_BRANCH = re.compile(r"ref: refs/heads/(\S+)\n")


class Commit(NamedTuple):
    hash: str
    subject: str


class History(NamedTuple):
    """Commits, newest first, with a `mark` for the present moment that a later `commits_since` can start from."""

    mark: str
    commits: list[Commit]


class StatusLine(NamedTuple):
    """A line of `git status --short`."""

    code: str
    file: str
    renamed_from: str = ""


class _Move(NamedTuple):
    """One move of HEAD."""

    commit: Commit
    seconds: int
    action: str
    # How many earlier moves were to this commit in this second, as a rebase or a script makes them.
    repeat: int
    # When the commit was written, if whoever moved HEAD wrote it.
    committed_seconds: int | None

    @property
    def mark(self) -> str:
        return f"{self.commit.hash}@{self.seconds}#{self.repeat}"


async def branch(root: Path) -> str | None:
    """The name of the branch that is checked out. None for a detached HEAD."""
    # Reading the file saves a process. Under reftable, it names a branch that cannot exist.
    with suppress(OSError):
        head = (root / ".git/HEAD").read_bytes().decode(errors="replace")
        if (named := _ON_BRANCH.fullmatch(head)) and named[1] != ".invalid":
            return named[1]
    return (await read_git(root, "symbolic-ref", "-q", "HEAD")).strip().removeprefix("refs/heads/") or None


async def head(root: Path) -> str:
    """The commit that is checked out. Empty before the first one."""
    return (await read_git(root, "rev-parse", "-q", "--verify", "HEAD")).strip()


async def by_others(root: Path, since: str, files: Sequence[str]) -> list[tuple[str, str, str]]:
    """The author, subject and file of each change to `files` that someone else made after the commit `since`.

    Newest first. Commits that were fetched and are not merged yet count too.
    """
    upstream = (await read_git(root, "rev-parse", "-q", "--verify", "@{upstream}")).split()
    options = "-z", "--no-merges", "--name-only", "--relative", f"-n{_OTHERS_COMMITS}", "--format=%x01%an%x02%ae%x02%s"
    paths = (f":(literal){file}" for file in files)
    logged = await read_git(root, "log", *options, "HEAD", *upstream, "--not", since, "--", *paths)
    me = {await user_name(root), (await read_git(root, "config", "user.email")).strip() or None} if logged else set()
    return [
        (author, subject, file)
        for author, email, subject, names in re.findall(r"\x01(.*?)\x02(.*?)\x02(.*?)\0\n?([^\x01]*)", logged)
        for file in names.split("\0")
        if file and me.isdisjoint((author, email))
    ]


async def user_name(root: Path) -> str | None:
    return (await read_git(root, "config", "user.name")).strip() or None


async def status(root: Path, top: Path) -> list[StatusLine]:
    """What is uncommitted under `root`, with files named from there. `top` is the repository's."""
    prefix = "" if root == top else f"{root.relative_to(top)}/"
    # A submodule's files would be read under its own config.
    options = "--porcelain", "-z", "--untracked-files=normal", "--ignore-submodules=dirty"
    fields = iter((await read_git(root, "status", *options, "--", ".", opens_files=True)).split("\0"))
    changes = []
    for field in filter(None, fields):
        source = next(fields, "") if {"R", "C"} & set(field[:2]) else ""
        renamed_from = source.removeprefix(prefix) if "R" in field[:2] and source.startswith(prefix) else ""
        changes.append(StatusLine(field[:2], field[3:].removeprefix(prefix), renamed_from))
    return changes


async def commits_since(root: Path, mark: str | None, since: datetime, until: datetime | None) -> History:
    """The commits made in this worktree since `mark`, or without one since `since`, that still stand.

    The reflog tells them from commits that were pulled or checked out, whichever program made them.
    """
    logged = await _moves(root, "-g", "--date=unix", "--format=%H%x00%gd%x00%gs%x00%ge%x00%ce%x00%ct%x00%s")
    # Where the reflog is switched off, the commits' own dates are the best there is.
    moves = logged or await _moves(root, "--first-parent", "--format=%H%x00{%ct}%x00commit%x00%x00%ce%x00%ct%x00%s")
    # A move that is dated later than this was made before the clock was set back.
    latest = time.time() + _SKEW_SECONDS
    # The reflog's order holds where its dates do not, as with a backdated commit.
    is_ordered = any(move.mark == mark for move in logged)
    earliest = since.timestamp() - (0 if mark is None else 1)
    recent = list(
        takewhile(lambda move: move.mark != mark and (is_ordered or earliest <= move.seconds <= latest), moves)
    )
    older = moves[len(recent) :]
    if until:
        recent = list(dropwhile(lambda move: until.timestamp() < move.seconds <= latest, recent))
    seen_before = {move.commit.subject for move in older}

    def is_made_here(move: _Move) -> bool:
        if move.action != _MOVED_BY_JJ:
            return bool(_MADE_HERE.match(move.action))
        # jj logs every move alike, and writes a commit anew when it rebases it.
        is_new = (move.committed_seconds or 0) >= int(since.timestamp()) and move.commit.subject not in seen_before
        return is_new and bool(move.commit.subject)

    subjects = {move.commit.subject for move in recent if is_made_here(move)}
    made = dict.fromkeys(
        move.commit
        for move in recent
        if is_made_here(move) or ("rebase" in move.action and move.commit.subject in subjects)
    )
    # The commit that HEAD last moved to stands, so git need not be asked about it.
    if hashes := [commit.hash for commit in made if commit != moves[0].commit]:
        undone = (await read_git(root, "rev-list", *hashes, "--not", "--branches", "--remotes", "HEAD", "--")).split()
        made = {commit: None for commit in made if commit.hash not in undone}
    subjects_made = Counter(commit.subject for commit in made)
    if twins := [commit.hash for commit in made if subjects_made[commit.subject] > 1]:
        # A remote's branch keeps the commits that were pushed before a rebase.
        replaced = (await read_git(root, "rev-list", *twins, "--not", "--branches", "HEAD", "--")).split()
        made = {commit: None for commit in made if commit.hash not in replaced}
    if made and not (root / ".git").exists():
        # A monorepo's package is not credited with the commits of its neighbours.
        touching = (await read_git(root, "rev-list", "--no-walk", *(commit.hash for commit in made), "--", ".")).split()
        made = {commit: None for commit in made if commit.hash in touching}
    return History(older[0].mark if older else "", list(made))


async def _moves(root: Path, *options: str) -> list[_Move]:
    shown = await read_git(root, "log", *options, f"-n{_REFLOG_ENTRIES}", "HEAD", "--")
    entries = re.findall(r"^(\w+)\0[^\0]*\{(\d+)\}\0([^\0]*)\0([^\0]*)\0([^\0]*)\0(\d+)\0(.*)$", shown, re.MULTILINE)
    earlier = Counter(entry[:2] for entry in entries)
    moves = []
    for commit, seconds, action, mover, committer, committed, subject in entries:
        earlier[commit, seconds] -= 1
        own = int(committed) if mover == committer else None
        verb = action.partition(":")[0]
        moves.append(_Move(Commit(commit, subject), int(seconds), verb, earlier[commit, seconds], own))
    return moves
