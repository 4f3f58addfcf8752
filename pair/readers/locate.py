"""Which printed frames are files of the project. This is the only I/O in reading a run."""

import json
import os
import posixpath
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from pair.place import Place
from pair.readers.frames import Frame

_LOOK_UPS = 5_000
_WALKED_ENTRIES = 60_000
_NAMESAKES = 200
_LIBRARIES = frozenset(
    {"node_modules", "site-packages", "dist-packages", "vendor", "_deps", "lua_modules", "CMakeFiles"}
    | {".venv", ".tox", ".nox", ".git", ".cargo", ".rustup", ".bundle", ".luarocks", ".yarn", ".pixi", ".direnv"}
)
_MANIFESTS = ("package.json", "project.json", "pyproject.toml", "Cargo.toml", "go.mod", "Gemfile", "Dockerfile")
_MOUNTED_AT = re.compile(r"^/(?:app|code|src|srv|work|workspace|project|usr/src/[\w-]++|opt/app|var/www(?:/html)?)/")
_NOT_WALKED = _LIBRARIES | {"venv", "target", "__pycache__"}


def is_in_other_package(root: Path, file: str, folders: Sequence[str]) -> bool:
    """Whether the package that holds `file` lies beside each of `folders`, and neither in one nor around it."""
    above = PurePosixPath(file).parents
    package = next((one for one in above if any((root / one / name).is_file() for name in _MANIFESTS)), above[-1])
    return not any(
        folder.startswith(("..", "/", "~", "$"))
        or package.is_relative_to(folder)
        or PurePosixPath(folder).is_relative_to(package)
        for folder in folders
    )


class Locator:
    """Looks frames up from the folders a command worked in, the likeliest first."""

    def __init__(self, root: Path, folders: Sequence[Path], in_container: bool = False) -> None:
        self._in_container = in_container
        self._root = os.path.realpath(root)
        self._roots = [name.rstrip("/") + "/" for name in (self._root, str(root))]
        above = [parent for parent in folders[0].parents if parent.is_relative_to(root)]
        self._folders = list(dict.fromkeys(str(folder) for folder in (*folders, *above, root)))
        # A folder such as `vendor` holds the user's own code when that is where they work.
        self._libraries = _LIBRARIES - {part for one in (folders[0], *above) if one != root for part in one.parts[-1:]}
        self._known: dict[tuple[Frame, str], str | None] = {}
        self._look_ups = 0

    def place(self, frame: Frame, within: str = "") -> Place | None:
        """The project's file and line for a frame that was printed `within` a package, if one is known."""
        key = frame._replace(line=0), within
        if key not in self._known:
            self._known[key] = self._file(frame, within) if self._look_ups < _LOOK_UPS else None
        file = self._known[key]
        return Place(file, frame.line) if file and frame.line > 0 else None

    def folders(self, packages: Sequence[str]) -> tuple[str, ...]:
        """Where these packages are, from the root. Empty unless all of them are found."""
        found = [self._folders_of(package) for package in packages]
        return tuple(os.path.relpath(os.path.realpath(one[0]), self._root) for one in found) if all(found) else ()

    def _file(self, frame: Frame, within: str) -> str | None:
        if not self._libraries.isdisjoint(frame.path.split("/")):
            return None
        if self._in_container and not self._inside(frame.path):
            frame = frame._replace(path=_MOUNTED_AT.sub("", frame.path), spaced="")
        for candidate in self._candidates(frame, [*self._folders_of(within), *self._folders]):
            if file := self._inside(candidate):
                return file
        return None if frame.path.startswith(("/", "<")) else self._only_match(frame, within)

    def _folders_of(self, package: str) -> list[str]:
        """The folder that a package's path stands for, or else the one that its name does."""
        if not package:
            return []
        if there := [path for folder in self._folders if os.path.isdir(path := posixpath.join(folder, package))]:  # noqa: PTH112
            return there[:1]
        # Compose numbers a service's containers.
        names = (package, posixpath.basename(package), package.rstrip("0123456789").rstrip("-_."))
        return [self._root + self._packages[name] for name in names if name in self._packages][:1]

    @cached_property
    def _packages(self) -> dict[str, str]:
        """The folders that hold a manifest, by their own name and by the one that a `package.json` gives them."""
        manifests = [file for name in _MANIFESTS for file in self._by_name.get(name, ())]
        found = {posixpath.basename(posixpath.dirname(file)): posixpath.dirname(file) for file in manifests}
        for file in self._by_name.get("package.json", ()):
            with suppress(OSError, ValueError, KeyError, TypeError):
                found[json.loads(Path(self._root + file).read_bytes())["name"]] = posixpath.dirname(file)
        return found

    def _candidates(self, frame: Frame, folders: list[str]) -> Iterator[str]:
        # A package's name ends with its folder, after a module name of unknown length.
        parts = frame.package.split("/")[-8:] if frame.package else []
        paths = [posixpath.join(*parts[start:], frame.path) for start in range(len(parts) + 1)]
        for path in filter(None, (frame.spaced, *paths)):
            if path.startswith("/"):
                yield path
            else:
                yield from (f"{folder}/{path}" for folder in folders)

    def _inside(self, path: str) -> str | None:
        self._look_ups += 1
        path = posixpath.normpath(path)
        if not os.path.isfile(path):  # noqa: PTH113 - pathlib raises on a name that is too long
            return None
        for spelling in (path, os.path.realpath(path)):
            for root in self._roots:
                if spelling.startswith(root):
                    file = spelling.removeprefix(root)
                    return file if self._libraries.isdisjoint(file.split("/")) else None
        return None

    def _only_match(self, frame: Frame, within: str) -> str | None:
        """The one file whose path ends like this, for tools that print paths from a folder they do not name."""
        parts = [part for part in frame.path.split("/") if part not in ("", ".", "..")]
        if not parts or parts[-1] == "__init__.py" == frame.path:
            return None
        ending = "/" + "/".join(parts)
        found = [file for file in self._by_name.get(parts[-1], ()) if file.endswith(ending)]
        if len(found) > 1 and (package := frame.package or within):
            found = [file for file in found if file.endswith(f"/{posixpath.basename(package)}{ending}")]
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
