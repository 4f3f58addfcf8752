"""Which project a folder belongs to. It reads `.git` itself, since starting git each time would cost too much."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pair.errors import PairError
from pair.git.environment import for_reading
from pair.privacy.private import holds_credentials

_GIT_SECONDS = 2


@dataclass(frozen=True)
class Repository:
    top: Path
    git_folder: Path
    # Shared by all of a repository's linked worktrees.
    common_folder: Path

    @property
    def is_shallow(self) -> bool:
        return (self.common_folder / "shallow").is_file()

    @property
    def main_checkout(self) -> Path:
        return self.common_folder.parent if self.common_folder.name == ".git" else self.top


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


def repository_of(folder: Path) -> Repository | None:
    """The nearest repository at or above `folder`. Dotfiles kept in the home folder do not make it one."""
    for top in (folder, *folder.parents):
        if _too_wide(top):
            return None
        try:
            git_folder = top / ".git"
            if git_folder.is_file():
                git_folder = (top / _first_line(git_folder).removeprefix("gitdir:").strip()).resolve()
            if not (git_folder / "HEAD").is_file():
                continue
            link = git_folder / "commondir"
            common = (git_folder / _first_line(link)).resolve() if link.is_file() else git_folder
        except (OSError, ValueError):
            continue
        return Repository(top, git_folder, common)
    return None


def locate(folder: Path, session_roots: Sequence[str]) -> Location | None:
    """The deepest repository or session root that holds `folder`, or else `folder` itself."""
    folder = Path(os.path.realpath(folder))
    repository = repository_of(folder)
    roots = [root for root in _session_roots(session_roots, repository) if folder.is_relative_to(root)]
    if repository:
        roots.append(repository.top)
    root = max(roots, key=lambda root: len(root.parts), default=folder)
    return None if _too_wide(root) or holds_credentials(root) else Location(root, repository, marked=bool(roots))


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


def _too_wide(folder: Path) -> bool:
    return not folder.name or folder == _resolved(os.path.expanduser("~"))  # noqa: PTH111


@cache
def _resolved(home: str) -> Path:
    return Path(home).resolve()


def _first_line(file: Path) -> str:
    with file.open(errors="surrogateescape") as lines:
        return lines.readline(4096).strip()


def inode_of(git_folder: Path) -> str:
    """With the time of a file that git writes only once, since a deleted folder's inode is soon given out again."""
    written_once = (git_folder / name for name in ("commondir", "description"))
    made = next((file.stat().st_mtime_ns for file in written_once if file.is_file()), 0)
    return f"{git_folder.stat().st_ino}:{made}"


def _first_commit(repository: Repository) -> str:
    """A shallow clone does not have it, and git would name the oldest commit that it does have."""
    return (
        "" if repository.is_shallow else _git(repository, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
    )


def _origin(repository: Repository) -> str:
    """The same over SSH and HTTPS, and without any password."""
    address = _git(repository, "config", "--local", "remote.origin.url").lower().rstrip("/").removesuffix(".git")
    return "/".join(re.findall(r"[^/:@]+", address)[-2:])


def _git(repository: Repository, *arguments: str) -> str:
    try:
        return subprocess.run(
            ["git", *arguments],
            cwd=repository.top,
            env={**os.environ, **for_reading()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_GIT_SECONDS,
        ).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return ""
