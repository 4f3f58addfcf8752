"""Which printed frames are files of the project. This is the only I/O in reading a run."""

import os
import posixpath
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from pair.place import Place
from pair.readers.frames import Frame

_LOOK_UPS = 5_000
_WALKED_ENTRIES = 60_000
_NAMESAKES = 200
_LIBRARIES = frozenset(
    {"node_modules", "site-packages", "dist-packages", "vendor", "_deps", "lua_modules", "CMakeFiles"}
    | {".venv", ".tox", ".nox", ".git", ".cargo", ".rustup", ".bundle", ".luarocks", ".yarn", ".pixi", ".direnv"}
)
_NOT_WALKED = _LIBRARIES | {"venv", "target", "__pycache__"}


class Locator:
    """Looks frames up from the folders a command worked in, the likeliest first."""

    def __init__(self, root: Path, folders: Sequence[Path]) -> None:
        self._root = os.path.realpath(root)
        self._roots = [name.rstrip("/") + "/" for name in (self._root, str(root))]
        above = [parent for parent in folders[0].parents if parent.is_relative_to(root)]
        self._folders = list(dict.fromkeys(str(folder) for folder in (*folders, *above, root)))
        self._known: dict[Frame, str | None] = {}
        self._look_ups = 0

    def place(self, frame: Frame) -> Place | None:
        key = frame._replace(line=0)
        if key not in self._known:
            self._known[key] = self._file(frame) if self._look_ups < _LOOK_UPS else None
        file = self._known[key]
        return Place(file, frame.line) if file and frame.line > 0 else None

    def _file(self, frame: Frame) -> str | None:
        if not _LIBRARIES.isdisjoint(frame.path.split("/")):
            return None
        for candidate in self._candidates(frame):
            if file := self._inside(candidate):
                return file
        return None if frame.path.startswith(("/", "<")) else self._only_match(frame)

    def _candidates(self, frame: Frame) -> Iterator[str]:
        # A package's name ends with its folder, after a module name of unknown length.
        parts = frame.package.split("/")[-8:] if frame.package else []
        paths = [posixpath.join(*parts[start:], frame.path) for start in range(len(parts) + 1)]
        for path in filter(None, (frame.spaced, *paths)):
            if path.startswith("/"):
                yield path
            else:
                yield from (f"{folder}/{path}" for folder in self._folders)

    def _inside(self, path: str) -> str | None:
        self._look_ups += 1
        path = posixpath.normpath(path)
        if not os.path.isfile(path):  # noqa: PTH113 - pathlib raises on a name that is too long
            return None
        for spelling in (path, os.path.realpath(path)):
            for root in self._roots:
                if spelling.startswith(root):
                    file = spelling.removeprefix(root)
                    return file if _LIBRARIES.isdisjoint(file.split("/")) else None
        return None

    def _only_match(self, frame: Frame) -> str | None:
        """The one file whose path ends like this, for tools that print paths from a folder they do not name."""
        parts = [part for part in frame.path.split("/") if part not in ("", ".", "..")]
        if not parts or parts[-1] == "__init__.py" == frame.path:
            return None
        ending = "/" + "/".join(parts)
        found = [file for file in self._by_name.get(parts[-1], ()) if file.endswith(ending)]
        if len(found) > 1 and frame.package:
            found = [file for file in found if file.endswith(f"/{posixpath.basename(frame.package)}{ending}")]
        return found[0][1:] if len(found) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        waiting, seen = deque([""]), 0
        while waiting:
            folder = waiting.popleft()
            try:
                with os.scandir(self._root + folder) as entries:
                    for entry in entries:
                        seen += 1
                        if seen > _WALKED_ENTRIES:
                            return files
                        if not entry.is_dir(follow_symlinks=False):
                            namesakes = files.setdefault(entry.name, [])
                            if len(namesakes) < _NAMESAKES:
                                namesakes.append(f"{folder}/{entry.name}")
                        elif entry.name not in _NOT_WALKED and not entry.name.startswith("."):
                            waiting.append(f"{folder}/{entry.name}")
            except OSError:
                continue
        return files
