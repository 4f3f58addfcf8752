"""Reading git: the work that HEAD will one day meet, upstream and in other worktrees. Nothing is fetched."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from pair.git import objects
from pair.git.runner import read_git
from pair.repository import Repository, repository_of

_MOST = 10
_OWN_COMMITS = 200


class Checkout(NamedTuple):
    """A branch, or with a `folder` a worktree. `base` is the last commit that it shares with HEAD."""

    name: str
    commit: str
    base: str
    folder: Path | None = None


async def checkouts(root: Path, but_in: Path) -> list[Checkout]:
    """The upstream branch, the remote's default branch and the other worktrees. Nothing in the middle of a merge."""
    repository = await asyncio.to_thread(_shared_repository, root)
    if repository is None:
        return []
    tips: dict[tuple[str, Path | None], str] = {}
    for name in ("@{upstream}", "refs/remotes/origin/HEAD"):
        if found := (await read_git(root, "rev-parse", name, "--abbrev-ref", name)).split():
            tips[found[1], None] = found[0]
    # What the user pushed before they amended or rebased it is nobody else's work.
    own = (await read_git(root, "log", "-g", f"-n{_OWN_COMMITS}", "--format=%H %gs", "HEAD", "--")) if tips else ""
    tips = {key: tip for key, tip in tips.items() if f"{tip} commit" not in own and f"{tip} rebase (pick" not in own}
    for entry in (await read_git(root, "worktree", "list", "--porcelain", "-z")).split("\0\0"):
        fields = dict(field.partition(" ")[::2] for field in entry.split("\0"))
        top = Path(fields.get("worktree", ""))
        if "HEAD" in fields and "prunable" not in fields and top != repository.top and but_in not in top.parents:
            tips[top.name, top / root.relative_to(repository.top)] = fields["HEAD"]
    others = [
        Checkout(name, commit, (await read_git(root, "merge-base", "HEAD", commit)).strip(), folder)
        for (name, folder), commit in list(tips.items())[:_MOST]
    ]
    return [other for other in others if other.base and (other.folder or other.base != other.commit)]


def _shared_repository(root: Path) -> Repository | None:
    """Git need not be started for a repository that has no remote, upstream or second worktree."""
    repository = repository_of(root)
    if repository is None or objects.operation_under_way(root):
        return None
    config = repository.common_folder / "config"
    has_upstream = config.is_file() and any(part in config.read_bytes() for part in (b"[remote ", b"[branch "))
    return repository if has_upstream or (repository.common_folder / "worktrees").is_dir() else None


async def text_at(root: Path, commit: str, file: str) -> str:
    """Empty where the commit has no such file."""
    return await read_git(root, "cat-file", "blob", f"{commit}:./{file}")


async def last_change(root: Path, other: Checkout, file: str, lines: range) -> str:
    """The author and subject of the last commit to change these lines of the file, among those only `other` has."""
    where = (f"-L{lines[0]},{lines[-1]}:{file}",) if lines else ("--", f":(literal){file}")
    options = "-1", "-s", "--no-textconv", "--no-ext-diff", "--format=%an: %s"
    found = await read_git(root, "log", *options, f"{other.base}..{other.commit}", *where)
    return found.partition("\n")[0] or f"by commit {other.commit[:7]}"
