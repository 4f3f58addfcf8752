"""Finding the repositories within a project: its submodules, and others that were made or cloned there. It blocks."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pair.git.runner import GitError, git_blocking
from pair.repository import repository_of

_MOST = 50
_DEPTH = 3
_ENTRIES = 5_000
# Package managers and builds clone into these.
_NOT_THE_USERS = frozenset({"node_modules", "venv", "target", "build", "_build", "deps", "_deps", "dist"})


def repositories_in(root: Path) -> list[str]:
    """Their folders, from `root`. One that is no submodule is found up to three folders down."""
    found = dict.fromkeys([*_submodules(root), *_unlisted(root)])
    return [name for name in found if is_nested(root / name, root)][:_MOST]


def is_nested(top: Path, root: Path) -> bool:
    """Whether `top` is that of another repository within the one that holds `root`. A worktree is no other."""
    inner, outer = repository_of(top), repository_of(root)
    if inner is None or outer is None or inner.top != top or root not in top.resolve().parents:
        return False
    return inner.common_folder != outer.common_folder


def _submodules(root: Path) -> Iterator[str]:
    if not (root / ".gitmodules").is_file():
        return
    with suppress(GitError):
        listed = git_blocking(root, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$")
        for name in (entry.partition("\n")[2] for entry in listed.split("\0") if entry):
            if is_nested(root / name, root):
                yield name
                yield from (f"{name}/{inner}" for inner in _submodules(root / name))


def _unlisted(root: Path) -> Iterator[str]:
    waiting, seen = deque([""]), 0
    while waiting and seen < _ENTRIES:
        folder = waiting.popleft()
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in entries:
                seen += 1
                if entry.name == ".git" and folder:
                    yield folder.removesuffix("/")
                elif entry.name[0] != "." and entry.name not in _NOT_THE_USERS and folder.count("/") < _DEPTH:
                    waiting += [f"{folder}{entry.name}/"] if entry.is_dir(follow_symlinks=False) else []
