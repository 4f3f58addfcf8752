"""Where a model's path leads, and whether it may go there."""

import contextlib
import os
import re
from collections import deque
from pathlib import Path

from pair.errors import PairError
from pair.privacy.private import is_private
from pair.workspace.files import Files

_PATH_CHARS = 1024
_OFFERED = 150
_SHOWN_CHARS = 20_000
_VENDORED = ("node_modules", "__pycache__", "venv", "target", "vendor")


def inside(files: Files, path: str) -> str:
    """The real name from the project's root, which need not exist. Refuses one that is outside or private."""
    if len(path) > _PATH_CHARS or not path.isprintable():
        raise PairError("that is not a path.")
    try:
        root = files.root.resolve()
        real = (root / path).resolve()
        is_folder = real.is_dir()
    except (OSError, RuntimeError):
        raise PairError(f"{path} cannot be followed.") from None
    if path.startswith("~") or not real.is_relative_to(root):
        raise PairError(f"{path} is outside the project.")
    name = real.relative_to(root).as_posix()
    spelled = os.path.relpath(root / path, root)
    # A pattern such as `.ssh/` closes what is in the folder.
    names = (name, spelled, *([f"{name}/_"] if is_folder else []))
    if any(is_closed(files, each) for each in names if each != "." and not each.startswith("../")):
        raise PairError(f"{path} is private.")
    return name


def named(files: Files, text: str) -> list[str]:
    """The open files and folders that `text` mentions."""
    names = []
    for word in dict.fromkeys(word.rstrip("./") for word in re.findall(r"[\w./@+-]+", text[:_SHOWN_CHARS])):
        if word and os.path.lexists(files.root / word):
            with contextlib.suppress(PairError):
                names.append(inside(files, word))
    return names


def offered(files: Files, shown: str) -> list[str]:
    """The paths for a small model to choose from, which otherwise invents one.

    They are those that it has been shown, then the project's from the top down. Reading a folder shows the rest.
    """
    names = [*files.buffers, *named(files, shown)]
    folders, most = deque([files.root]), len(names) + _OFFERED
    while folders and len(names) < most:
        with contextlib.suppress(OSError):
            for entry in sorted(folders.popleft().iterdir())[:_OFFERED]:
                if not entry.name.startswith(".") and entry.name not in _VENDORED and not entry.is_symlink():
                    names.append(entry.relative_to(files.root).as_posix())
                    folders += [entry] if entry.is_dir() else []
    return [name for name in dict.fromkeys([*names, "."]) if name.isprintable() and not is_closed(files, name)]


def is_closed(files: Files, name: str) -> bool:
    """Whether a model is kept from this file. That includes git's own folder, which holds private files' past."""
    return ".git" in Path(name.lower()).parts or is_private(name, files.private)
