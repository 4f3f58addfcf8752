"""Committing what a racer left in its worktree, without what the setup, the check or its own program put there."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from pathspec import GitIgnoreSpec
from pydantic import BaseModel

from pair.features.races.protected import Protection
from pair.features.races.site import Site
from pair.git import worktrees
from pair.git.runner import git, listed_files
from pair.git.worktrees import Worktree
from pair.models.race_rubric import Attempt
from pair.privacy.plain import plain

# Untracked, these are never a racer's work, whether or not the project ignores them.
_LITTER = GitIgnoreSpec.from_lines(
    [
        *(".aider*", "**/.claude/settings.local.json", "__pycache__/", "*.pyc", ".*_cache/", ".hypothesis/"),
        *(".coverage", ".venv/", "node_modules/", ".DS_Store"),
    ]
)


class _LeftBySetup(BaseModel):
    made: list[str] = []
    # The digest of each tracked file that it changed.
    changed: dict[str, str] = {}


async def untracked(tree: Worktree) -> list[str]:
    """A folder that holds nothing tracked is named once, with a closing slash."""
    return await listed_files(
        tree.top, "ls-files", "--others", "--exclude-standard", "--directory", "--no-empty-directory"
    )


async def note_setup(site: Site, tree: Worktree, base: str) -> None:
    """Remember what the setup made and changed, such as a lock file."""
    if site.terms.setup:
        changed = await listed_files(tree.top, "diff-index", "--name-only", base, "--")
        left = _LeftBySetup(made=await untracked(tree), changed={file: _digest(tree.top / file) for file in changed})
        site.record(tree, "left").write_text(json.dumps(left.model_dump()))


async def commit(site: Site, tree: Worktree, base: str, litter: Iterable[str], message: str) -> str:
    """One commit on top of `base`, whatever the racer itself committed. `base` if it changed nothing."""
    record = site.record(tree, "left")
    left = _LeftBySetup(**json.loads(record.read_text())) if record.exists() else _LeftBySetup()
    made = {*left.made, *litter}
    folders = tuple(path for path in made if path.endswith("/"))
    tracked, new = await worktrees.changes(tree.top, base)
    existing = set(await listed_files(tree.top, "ls-tree", "-r", "--name-only", base)) if tracked else set()

    def is_work(file: str) -> bool:
        if file in existing:
            return file not in left.changed or left.changed[file] != _digest(tree.top / file)
        return not (file in made or file.startswith(folders) or _LITTER.match_file(file))

    files = [
        file
        for file in (*tracked, *new)
        if is_work(file) and not worktrees.is_private_in(site.top, site.root, file, site.private)
    ]
    work = await worktrees.commit_files(tree.top, base, files, message)
    return base if work == base else await worktrees.signed(site.top, work)


async def measured(site: Site, attempt: Attempt, base: str, protection: Protection) -> Attempt:
    """With the size of its diff, and the protected paths in it."""
    rows = await listed_files(site.top, "diff-tree", "-r", "--numstat", "--no-renames", base, attempt.commit)
    counts, files = [row.split("\t", 2)[:2] for row in rows], [row.split("\t", 2)[2] for row in rows]
    named = (os.path.relpath(site.top / file, site.root) for file in files)
    return attempt.model_copy(
        update={
            "files": len(files),
            # A binary file has no lines, and counts as one.
            "added": sum(int(added) if added.isdecimal() else 1 for added, _ in counts),
            "removed": sum(int(removed) for _, removed in counts if removed.isdecimal()),
            "touched": tuple(plain(file) for file in named if protection.covers(file)),
        }
    )


async def added_lines(site: Site, base: str, commit: str) -> str:
    """The diff, which holds no private file since the commit changes none."""
    diff = await git(site.top, "diff-tree", "-p", "-U0", "--no-ext-diff", "--no-textconv", base, commit)
    return "\n".join(line for line in diff.split("\n") if line.startswith("+"))


def _digest(file: Path) -> str:
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest()
    except OSError:
        return ""
