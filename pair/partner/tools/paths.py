"""Where a model's path leads, and whether it may go there."""

import os
from pathlib import Path

from pair.errors import PairError
from pair.privacy.private import is_private
from pair.workspace.files import Files

_PATH_CHARS = 1024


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


def is_closed(files: Files, name: str) -> bool:
    """Git's own folder is closed too, since it holds the private files' past."""
    return ".git" in Path(name.lower()).parts or is_private(name, files.private)
