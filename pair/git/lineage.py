"""Reading git: uncommitted files, other branches, the stash, and what became of commits that were seen before."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from pair.git import history
from pair.git.history import StatusLine
from pair.git.nested import repositories_in
from pair.git.runner import read_git
from pair.repository import Repository, repository_of

_SEARCHED_COMMITS = 2_000


async def uncommitted(root: Path) -> list[StatusLine]:
    """What is uncommitted under `root`, and in the repositories within it."""
    if (repository := repository_of(root)) is None:
        return []
    changes, nested = await asyncio.gather(
        history.status(root, repository.top), asyncio.to_thread(repositories_in, root)
    )
    for name in nested:
        for code, file, renamed_from in await history.status(root / name, root / name):
            changes.append(StatusLine(code, f"{name}/{file}", renamed_from and f"{name}/{renamed_from}"))
    return [line for line in changes if not (line.code == "??" and line.file.removesuffix("/") in nested)]


async def lacks(root: Path, branches: Iterable[str]) -> frozenset[str]:
    """Those of `branches` that have a commit which HEAD does not."""
    return frozenset(
        [
            name
            for name in branches
            if await read_git(root, "rev-list", "-1", f"refs/heads/{name}", "--not", "HEAD", "--")
        ]
    )


async def has_just_merged(root: Path) -> bool:
    """Whether HEAD's last move took in the work of another branch."""
    action = await read_git(root, "log", "-g", "-1", "--format=%gs", "HEAD", "--")
    return bool(re.match(r"merge|pull|rebase|commit \(merge\)", action))


def is_rebasing(repository: Repository) -> bool:
    return any((repository.git_folder / name).exists() for name in ("rebase-merge", "rebase-apply"))


async def stashed_at(root: Path, repository: Repository) -> datetime | None:
    """When the newest stash was made, to the second."""
    if not any((repository.common_folder / name).exists() for name in ("logs/refs/stash", "reftable")):
        return None
    seconds = (await read_git(root, "log", "-1", "--format=%ct", "refs/stash", "--")).strip()
    return datetime.fromtimestamp(int(seconds), UTC) if seconds.isdigit() else None


async def successors(root: Path, subjects: Mapping[str, str]) -> dict[str, str]:
    """For each commit that is on no branch any more, the one with its subject that is, or else an empty hash."""
    if not subjects:
        return {}
    known = (await read_git(root, "rev-list", "--ignore-missing", "--no-walk", *subjects, "--")).split()
    loose = (await read_git(root, "rev-list", *known, "--not", "--branches", "HEAD", "--")).split() if known else []
    if not (gone := subjects.keys() & set(loose)):
        return {}
    log = await read_git(root, "log", f"-n{_SEARCHED_COMMITS}", "--format=%s%x00%H", "--branches", "HEAD", "--")
    newest = dict(reversed(re.findall(r"^(.*)\0(\w+)$", log, re.MULTILINE)))
    unpushed = (await read_git(root, "rev-list", *gone, "--not", "--remotes", "--")).split()
    return {old: newest.get(subjects[old], "") for old in gone if subjects[old] in newest or old in unpushed}


async def count_lines(root: Path, pattern: str, suffix: str) -> int:
    """How many lines match the extended regular expression, in the files with that suffix which git does not ignore."""
    counts = await read_git(root, "grep", "--untracked", "-IhcE", "-e", pattern, "--", f"*{suffix}")
    return sum(int(count) for count in counts.split() if count.isdigit())
