"""What the user's `private` patterns mean in one project, as gitignore patterns that count from its root."""

import os
import re
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from pair.privacy.private import is_private
from pair.repository import repository_of

_FOLDERS_SEARCHED = 2_000
_INSTALLED = frozenset((".git", "node_modules", "__pycache__", ".venv", "site-packages"))
_SPECIAL = re.compile(r"[\\*?\[\] ]")


def patterns_in(root: Path, written: tuple[str, ...]) -> tuple[str, ...]:
    """`written`, with each path among them as this project names it, and the files that private links lead to.

    The result holds in a copy of the project too. Since every key comes this way, it is kept for up to a second, or
    until the root folder's own entries change.
    """
    try:
        changed = root.stat().st_mtime_ns
    except OSError:
        changed = 0
    return _patterns_in(root, written, (changed, int(time.monotonic())))


@lru_cache(maxsize=32)
def _patterns_in(root: Path, written: tuple[str, ...], freshness: tuple[int, int]) -> tuple[str, ...]:
    root = Path(os.path.realpath(root))
    patterns = _as_named_in(root, written)
    for top in dict.fromkeys((root, *_repositories_around(root))):
        closed = _as_named_in(top, written)
        for link in _links_below(top):
            name = link.removeprefix(f"{top}/")
            if is_private(name, closed) or is_private(f"{name}/_", closed):
                target = Path(os.path.realpath(link))
                patterns += (f"/{escaped(target.relative_to(root))}",) if root in target.parents else ()
    return patterns


def _repositories_around(folder: Path) -> Iterator[Path]:
    while repository := repository_of(folder):
        yield repository.top
        folder = repository.top.parent


def _as_named_in(root: Path, written: tuple[str, ...]) -> tuple[str, ...]:
    """The patterns with each path named from `root`. One in the main checkout holds in a linked worktree too."""
    repository = repository_of(root)
    homes = {root, repository.main_checkout / root.relative_to(repository.top)} if repository else {root}
    patterns = []
    for pattern in written:
        sign, path = "!" if pattern.startswith("!") else "", pattern.removeprefix("!").strip()
        found = {rest for home in homes for full in _meanings(path, home) for rest in _below(home.parts, full.parts)}
        # As in git, reopening a folder does not reopen the files in it that other patterns close.
        patterns += [pattern, *(f"{sign}/{rest}" for rest in sorted(found) if not (sign and rest.endswith("*")))]
    return tuple(dict.fromkeys(patterns))


def _meanings(pattern: str, root: Path) -> Iterator[Path]:
    """The absolute patterns that `pattern` may stand for."""
    path = os.path.expanduser(os.path.expandvars(pattern))  # noqa: PTH111 - Path.expanduser raises on an unknown user
    if not path.strip("/") or "\0" in path:
        return
    tops, has_folders = [root, *_repositories_around(root)], "/" in path.strip("/*")
    meant = [Path(path)] if path.startswith("/") and (has_folders or path != pattern) else []
    meant += [top / path.lstrip("/") for top in tops]
    if "/" not in path.rstrip("/") and path.strip("./"):
        meant += [top / "**" / path for top in tops[1:]]
    elif has_folders and not re.search(r"^[/.]|[*?]", path):
        # The folder that holds a nested repository need not be one itself.
        meant += [folder / path for folder in root.parents]
    inside = "*" if path.endswith("/") else ""
    for full in meant:
        real = Path(os.path.realpath(full))
        yield from (Path(os.path.normpath(full), inside), real / inside)
        # A name such as `app/[id]` is a pattern too, which does not match itself.
        if os.path.lexists(real) and root in real.parents:
            yield root / escaped(real.relative_to(root)) / inside


def _below(folder: Sequence[str], pattern: Sequence[str]) -> Iterator[str]:
    """What is left of `pattern` for the files in `folder`. Both are lists of a path's parts."""
    if not folder or not pattern:
        yield "/".join(pattern) or "**"
    elif pattern[0] == "**":
        yield from _below(folder[1:], pattern)
        yield from _below(folder, pattern[1:])
    elif pattern[0] == folder[0] or fnmatchcase(folder[0], pattern[0]):
        yield from _below(folder[1:], pattern[1:])


def escaped(path: Path) -> str:
    """A gitignore pattern that matches just `path`."""
    return _SPECIAL.sub(r"\\\g<0>", str(path).replace("\n", " "))


def _links_below(top: Path) -> Iterator[str]:
    """The symbolic links in the folders nearest to `top`."""
    waiting = deque([str(top)])
    for _ in range(_FOLDERS_SEARCHED):
        if not waiting:
            return
        with suppress(OSError):
            folder = waiting.popleft()
            links, folders = _listing(folder, os.stat(folder).st_mtime_ns)  # noqa: PTH116
            waiting += folders
            yield from links


@lru_cache(maxsize=4 * _FOLDERS_SEARCHED)
def _listing(folder: str, changed: int) -> tuple[list[str], list[str]]:
    """The symbolic links and the folders in `folder`. Its time, `changed`, is there to renew the cache."""
    with os.scandir(folder) as listed:
        entries = [entry for entry in listed if entry.name not in _INSTALLED]
    links = [entry.path for entry in entries if entry.is_symlink()]
    return links, [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
