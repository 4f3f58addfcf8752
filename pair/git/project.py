"""Which project a folder belongs to, and what recognises that project after it has been moved or cloned again."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pair.errors import PairError
from pair.git.runner import GitError, git_blocking
from pair.privacy.private import holds_credentials
from pair.repository import Repository, is_too_wide, repository_of

_GIT_SECONDS = 2


@dataclass(frozen=True)
class Location:
    """A project on disk. `inode`, `first_commit` and `origin` recognise it after a move or a fresh clone."""

    root: Path
    repository: Repository | None
    # False for a folder that is a project only because a client started there.
    marked: bool
    inode: str = ""
    first_commit: str = ""
    # The end of the address that it was cloned from, as in `team/shop`.
    origin: str = ""

    @property
    def within_repository(self) -> str:
        return str(self.root.relative_to(self.repository.top)) if self.repository else "."

    @property
    def main(self) -> "Location | None":
        """For a linked worktree, the same project in the main checkout."""
        if self.repository is None or self.repository.git_folder == self.repository.common_folder:
            return None
        common = self.repository.common_folder
        top = common.parent if common.name == ".git" else common
        return replace(
            self, root=top / self.within_repository, repository=Repository(top, common, common), inode=inode_of(common)
        )


def locate(folder: Path, session_roots: Sequence[str]) -> Location | None:
    """The deepest repository or session root that holds `folder`, or else `folder` itself."""
    folder = Path(os.path.realpath(folder))
    repository = repository_of(folder)
    roots = [root for root in _session_roots(session_roots, repository) if folder.is_relative_to(root)]
    if repository:
        roots.append(repository.top)
    root = max(roots, key=lambda root: len(root.parts), default=folder)
    return None if is_too_wide(root) or holds_credentials(root) else Location(root, repository, marked=bool(roots))


def identify(cwd: Path, session_roots: Sequence[str], file: Path | None = None) -> Location:
    """The project of a client that started in `cwd`, perhaps on `file`, with what recognises it after a move."""
    found = locate(cwd, session_roots)
    if file:
        real = Path(os.path.realpath(file))
        of_file = locate(real if real.is_dir() else real.parent, session_roots)
        if of_file and of_file.marked and not (found and found.marked and not of_file.root.is_relative_to(found.root)):
            found = of_file
    if found is None:
        raise no_project(cwd)
    if not found.root.is_dir():
        raise PairError(f"{found.root} is not a folder.")
    if any("\ud800" <= character <= "\udfff" for character in str(found.root)):
        raise PairError(f"The name of the folder {str(found.root)!a} is not UTF-8.")
    if found.repository is None:
        return found
    repository, inode = found.repository, inode_of(found.repository.git_folder)
    return replace(found, inode=inode, first_commit=_first_commit(repository), origin=_origin(repository))


def no_project(folder: Path) -> PairError:
    return PairError(f"{folder} is no project: Pair does not work in the home folder, in / or among credentials.")


def relative(file: str, root: Path) -> str | None:
    """`file` as the project names it, with symlinks resolved. None when it is not the project's."""
    # Strings, since every key and edit comes this way and `Path` objects cost more than the system calls.
    real = os.path.realpath(os.path.join(root, file))  # noqa: PTH118
    inside = real.removeprefix(f"{root}/")
    return None if inside == real or "/.git/" in f"/{inside}/" else inside.encode(errors="replace").decode()


def _session_roots(entries: Sequence[str], repository: Repository | None) -> list[Path]:
    """A relative entry is taken from the repository's top, and an absolute one holds in its worktrees too."""
    roots = []
    for entry in entries:
        root = Path(os.path.expanduser(entry))  # noqa: PTH111 - Path.expanduser raises on an unknown user
        if repository and not root.is_absolute():
            root = repository.top / root
        if root.is_absolute():
            roots.append(root := Path(os.path.realpath(root)))
            if repository and root.is_relative_to(repository.main_checkout):
                roots.append(repository.top / root.relative_to(repository.main_checkout))
    return roots


def inode_of(git_folder: Path) -> str:
    """The folder's inode, with the time of a file that git writes only once, since inodes are soon given out again."""
    written_once = (git_folder / name for name in ("commondir", "description"))
    made = next((file.stat().st_mtime_ns for file in written_once if file.is_file()), 0)
    return f"{git_folder.stat().st_ino}:{made}"


def _first_commit(repository: Repository) -> str:
    """The repository's root commit. Empty in a shallow clone, where git would name the oldest one that it has."""
    return (
        "" if repository.is_shallow else _git(repository, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
    )


def _origin(repository: Repository) -> str:
    """The end of the remote's address, which is the same over SSH and HTTPS and holds no password."""
    address = _git(repository, "config", "--local", "remote.origin.url").lower().rstrip("/").removesuffix(".git")
    return "/".join(re.findall(r"[^/:@]+", address)[-2:])


def _git(repository: Repository, *arguments: str) -> str:
    try:
        return git_blocking(repository.top, *arguments, seconds=_GIT_SECONDS).strip()
    except GitError:
        return ""
