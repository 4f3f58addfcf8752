"""Completing `@path` at the end of a draft, a folder at a time as a shell does."""

import re
from pathlib import Path

from pair.privacy.patterns import patterns_in
from pair.privacy.private import is_private

_TYPED_PATH = re.compile(r"""(?<![^\s(`])@(?:"([^"\n]*)|(?!")(\S*))\Z""")


def path_completions(root: Path, private: tuple[str, ...], typed: str) -> list[str]:
    """Each way to complete `typed`, if it ends in a path. A name with a space is quoted."""
    found = _TYPED_PATH.search(typed)
    if found is None:
        return []
    folder, slash, start = (found[1] or found[2] or "").rpartition("/")
    try:
        is_inside = (root / (folder + slash)).resolve().is_relative_to(root.resolve())
        entries = sorted((root / folder).iterdir()) if is_inside else []
        names = [
            f"{folder}{slash}{entry.name}{'/' if entry.is_dir() else ''}"
            for entry in entries
            if entry.name.startswith(start) and (start or not entry.name.startswith("."))
        ]
    except (OSError, RuntimeError, ValueError):
        return []
    private, before = patterns_in(root, private), typed[: found.start()]
    return [f"{before}@{_written(name)}" for name in names if name.isprintable() and not _is_closed(name, private)]


def _is_closed(name: str, private: tuple[str, ...]) -> bool:
    """A pattern such as `keys/` matches what is in the folder, so a folder is judged by a made-up file in it."""
    return is_private(f"{name}…" if name.endswith("/") else name, private)


def _written(name: str) -> str:
    """A folder's quote stays open, for the rest of the path."""
    if " " not in name:
        return name
    return f'"{name}' if name.endswith("/") else f'"{name}"'
