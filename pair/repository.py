"""Finding the git repository that holds a folder. It reads `.git` itself, since starting git would cost too much."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path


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


def repository_of(folder: Path) -> Repository | None:
    """The nearest repository at or above `folder`. Dotfiles kept in the home folder do not make it one."""
    for top in (folder, *folder.parents):
        if is_too_wide(top):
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


def is_too_wide(folder: Path) -> bool:
    """Whether this is the home folder or `/`, which are never projects."""
    return not folder.name or folder == _resolved(os.path.expanduser("~"))  # noqa: PTH111


@cache
def _resolved(home: str) -> Path:
    return Path(home).resolve()


def _first_line(file: Path) -> str:
    with file.open(errors="surrogateescape") as lines:
        return lines.readline(4096).strip()
